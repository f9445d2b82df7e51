//go:build (linux || darwin || windows) && (amd64 || arm64)

package quickjs

import (
	"os"

	"github.com/ratstack/ratstack/sandbox/internal/guest"
	"github.com/ratstack/ratstack/sandbox/internal/wire"
)

// Entering the child here spares every app, and every test, a hook in its main.
func init() {
	if len(os.Args) == 1 && os.Args[0] == wire.ChildName {
		guest.Main()
	}
}

func startSelf() (*child, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	return spawn(path, wire.ChildName)
}
