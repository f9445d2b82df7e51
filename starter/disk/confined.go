package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/ratstack/ratstack/starter/core"
)

// maxLinks is how many symbolic links one path may lead through, as on Linux.
const maxLinks = 40

// A walk follows a path from the root, one name at a time. An [os.Root] alone would keep it
// inside, but would follow a link to a hidden file. So the walk follows links itself, and judges
// each name before it asks the disk: a refusal then says nothing of what is there.
type walk struct {
	folders []*os.Root // From the root to where the walk stands.
	names   []string   // Those still to follow.
	links   int
}

func openConfined(dir, path string) (fs.File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		// Not wrapped: a missing root is the app's fault, and must not pass for a missing file.
		return nil, errors.New("the root cannot be opened: " + err.Error())
	}
	w := walk{folders: []*os.Root{root}}
	defer w.backTo(0)
	if err := w.follow(path); err != nil {
		return nil, err
	}
	for len(w.names) > 0 {
		if file, err := w.step(); file != nil || err != nil {
			return file, err
		}
	}
	return nil, core.ErrNotRegular // The path ends at a folder.
}

// step takes the next name, and returns the file if the path ends at one.
func (w *walk) step() (fs.File, error) {
	name := w.names[0]
	w.names = w.names[1:]
	switch {
	case name == "" || name == ".":
		return nil, nil
	case name == "..":
		return nil, w.leave()
	case forbidden(name):
		return nil, fs.ErrPermission
	}
	seen, err := w.here().Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case markedHidden(seen):
		return nil, fs.ErrNotExist // Its name does not give it away, so a denial would.
	case seen.Mode().Type() == fs.ModeSymlink:
		return nil, w.followLink(name)
	case len(w.names) == 0:
		return w.open(name, seen)
	default:
		return nil, w.enter(name, seen)
	}
}

// follow puts a path's names ahead of those that are left.
func (w *walk) follow(path string) error {
	names := split(path)
	if filepath.IsAbs(path) {
		var inside bool
		if names, inside = cutRoot(names, w.folders[0].Name()); !inside {
			return fs.ErrPermission
		}
		w.backTo(1)
	}
	w.names = slices.Concat(names, w.names)
	return nil
}

func (w *walk) followLink(name string) error {
	if w.links++; w.links > maxLinks {
		return errTooManyLinks
	}
	target, err := w.here().Readlink(name)
	if err != nil {
		return failedAfterCheck(err)
	}
	return w.follow(target)
}

func (w *walk) enter(name string, seen fs.FileInfo) error {
	if !seen.IsDir() {
		return fs.ErrNotExist
	}
	// Without the "/.", OpenRoot would wait on a pipe that has just taken the folder's place.
	folder, err := w.here().OpenRoot(name + "/.")
	if err != nil {
		return failedAfterCheck(err)
	}
	w.folders = append(w.folders, folder)
	if opened, err := folder.Stat("."); err != nil || !same(seen, opened) {
		return failedAfterCheck(err)
	}
	return nil
}

func (w *walk) open(name string, seen fs.FileInfo) (fs.File, error) {
	if !seen.Mode().IsRegular() {
		return nil, core.ErrNotRegular
	}
	file, err := w.here().OpenFile(name, readWithoutWaiting, 0)
	if err != nil {
		return nil, failedAfterCheck(err)
	}
	if opened, err := file.Stat(); err != nil || !same(seen, opened) {
		return nil, errors.Join(failedAfterCheck(err), file.Close())
	}
	return file, nil
}

func (w *walk) leave() error {
	if len(w.folders) == 1 {
		return fs.ErrPermission
	}
	w.backTo(len(w.folders) - 1)
	return nil
}

func (w *walk) here() *os.Root { return w.folders[len(w.folders)-1] }

// backTo closes all but the first depth folders.
func (w *walk) backTo(depth int) {
	for _, folder := range w.folders[depth:] {
		_ = folder.Close() // It was only read, so nothing can be lost.
	}
	w.folders = w.folders[:depth]
}

// same compares types too, since a pipe can get the number of a file that was just deleted.
func same(seen, opened fs.FileInfo) bool {
	return os.SameFile(seen, opened) && seen.Mode().Type() == opened.Mode().Type()
}

// failedAfterCheck is the error for a name that was checked and then did not open as that file.
// A link may have taken its place, so the cause could describe a hidden file and is not passed on.
func failedAfterCheck(cause error) error {
	if errors.Is(cause, syscall.EMFILE) || errors.Is(cause, syscall.ENFILE) || errors.Is(cause, syscall.EIO) {
		return cause // The machine is at fault.
	}
	if errors.Is(cause, fs.ErrPermission) {
		return fs.ErrPermission
	}
	return core.ErrReplaced
}
