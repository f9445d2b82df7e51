//go:build !windows

package disk

import (
	"io/fs"
	"syscall"
)

// refusals are the system's errors that a path can cause, and that package fs has no name for.
var refusals = map[syscall.Errno]error{
	syscall.ENOTDIR:      fs.ErrNotExist,
	syscall.ENAMETOOLONG: errTooLong,
	syscall.ELOOP:        errTooManyLinks,
}

// markedHidden is false, since here only its name hides a file.
func markedHidden(fs.FileInfo) bool { return false }
