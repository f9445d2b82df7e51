//go:build !((linux || darwin || windows) && (amd64 || arm64))

package quickjs

import (
	"errors"
	"fmt"
	"runtime"
)

func startSelf() (*child, error) {
	return nil, fmt.Errorf("quickjs has no engine for %s/%s: %w", runtime.GOOS, runtime.GOARCH, errors.ErrUnsupported)
}
