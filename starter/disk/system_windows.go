package disk

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/windows"

	"github.com/ratstack/ratstack/starter/core"
)

// refusals are the system's errors that a path can cause, and that package fs has no name for.
var refusals = map[syscall.Errno]error{
	windows.ERROR_DIRECTORY:             fs.ErrNotExist,
	windows.ERROR_SHARING_VIOLATION:     fs.ErrPermission,
	windows.ERROR_INVALID_NAME:          core.BadPath("has a name that Windows does not allow"),
	windows.ERROR_FILENAME_EXCED_RANGE:  errTooLong,
	windows.ERROR_CANT_RESOLVE_FILENAME: errTooManyLinks,
}

// markedHidden reports whether a file has the hidden attribute.
func markedHidden(info fs.FileInfo) bool {
	data, ok := info.Sys().(*syscall.Win32FileAttributeData)
	return ok && data.FileAttributes&syscall.FILE_ATTRIBUTE_HIDDEN != 0
}
