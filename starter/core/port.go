package core

import (
	"context"
	"errors"
	"io/fs"
)

// A FileInspector is the port through which the app reaches files.
type FileInspector interface {
	// Open opens a regular file for reading, and never waits on any other kind. It refuses with
	// [fs.ErrNotExist], [fs.ErrPermission], [ErrNotRegular], [ErrReplaced] or a [BadPath];
	// any other error is a fault. A path beyond reach is fs.ErrPermission, whatever is there.
	Open(ctx context.Context, path string, reach Reach) (fs.File, error)
}

// Reach is which files a caller may read.
type Reach int

const (
	// Confined reaches what is under the root and not hidden.
	Confined Reach = iota
	// Anywhere reaches all that the process can read.
	Anywhere
)

var (
	// ErrNotRegular means that a path is a folder, a pipe, a device or a socket.
	ErrNotRegular = errors.New("not a regular file")
	// ErrReplaced means that a file was checked, and then was not the one that opened.
	ErrReplaced = errors.New("replaced while being opened")
)

// A BadPath says why a path can name no file, as in "is too long". Callers see it.
type BadPath string

func (e BadPath) Error() string { return string(e) }
