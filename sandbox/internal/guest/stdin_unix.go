//go:build (linux || darwin) && (amd64 || arm64)

package guest

import (
	"os"
	"syscall"
)

// pollableStdin reads through the runtime's poller, so that one thread both receives a frame and acts on it.
func pollableStdin() *os.File {
	if syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin
	}
	return os.NewFile(uintptr(syscall.Stdin), "stdin")
}
