//go:build unix

package stdout

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// divert moves the descriptor itself, which also catches loggers made earlier, C code and child processes.
func divert() (io.Writer, func(), error) {
	saved, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_DUPFD_CLOEXEC, unix.Stderr+1)
	if err != nil {
		return nil, nil, err
	}
	if err := unix.Dup2(unix.Stderr, unix.Stdout); err != nil {
		return nil, nil, errors.Join(err, unix.Close(saved))
	}
	own := os.NewFile(uintptr(saved), "stdout")
	return own, func() {
		_ = unix.Dup2(saved, unix.Stdout) // It fails only for a closed descriptor.
		_ = own.Close()
	}, nil
}
