// Package disk is the [core.FileInspector] for the machine's own file system.
package disk

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/ratstack/ratstack/starter/core"
)

// An Inspector opens files on disk. Its zero value works.
type Inspector struct {
	// Root is the folder that bounds [core.Confined]: the working directory by default.
	Root string
}

// Open implements [core.FileInspector].
func (i Inspector) Open(_ context.Context, path string, reach core.Reach) (file fs.File, err error) {
	switch {
	case strings.ContainsRune(path, 0):
		err = errNUL
	case reach == core.Anywhere:
		file, err = openAnywhere(path)
	default:
		file, err = openConfined(cmp.Or(i.Root, "."), path)
	}
	return file, translate(err)
}

func openAnywhere(path string) (fs.File, error) {
	// Look first, since merely opening a device can have effects.
	if err := regular(os.Stat(path)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, readWithoutWaiting, 0)
	if err != nil {
		return nil, err
	}
	if err := regular(file.Stat()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func regular(info fs.FileInfo, err error) error {
	if err == nil && !info.Mode().IsRegular() {
		return core.ErrNotRegular
	}
	return err
}

const (
	errNUL          core.BadPath = "must not have a NUL character"
	errTooLong      core.BadPath = "is too long, as a whole or in one of its names"
	errTooManyLinks core.BadPath = "leads through a loop of symbolic links, or too many of them"
)

// translate puts the system's errors in the port's terms.
func translate(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return cmp.Or(refusals[errno], err)
	}
	return err
}
