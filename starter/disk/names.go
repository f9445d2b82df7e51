package disk

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// split cuts a path into names. It does not clean it, since "link/.." is not "." and "file/" is no file.
func split(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }

// forbidden reports whether a name is hidden, or could be another spelling of one that is.
func forbidden(name string) bool {
	// HFS+ ignores some invisible characters in a name.
	visible := strings.TrimLeftFunc(name, func(r rune) bool { return unicode.Is(unicode.Cf, r) })
	return strings.HasPrefix(visible, ".") ||
		!filepath.IsLocal(name) || // On Windows, a device such as NUL or a stream such as a:b.
		runtime.GOOS == "windows" && mayBeShortName(name)
}

// mayBeShortName reports whether a name has a tilde and a digit, as GIT~1, Windows's other name for .git.
func mayBeShortName(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "~")[1:], func(after string) bool {
		return strings.IndexFunc(after, unicode.IsDigit) == 0
	})
}

// cutRoot takes the root off the front of an absolute path's names. It accepts the root as it was
// given and with its links resolved. It never looks up the path itself, which may be outside.
func cutRoot(names []string, root string) (rest []string, inside bool) {
	given, err := filepath.Abs(root)
	if err != nil {
		return nil, false
	}
	if rest, inside = cutFolder(names, given); inside {
		return rest, true
	}
	resolved, err := filepath.EvalSymlinks(given)
	if err != nil {
		return nil, false
	}
	return cutFolder(names, resolved)
}

func cutFolder(names []string, folder string) (rest []string, inside bool) {
	for i := range names {
		// Rel knows whether this system's paths ignore letter case.
		if rel, err := filepath.Rel(folder, strings.Join(names[:i+1], "/")+"/"); err == nil && rel == "." {
			return names[i+1:], true
		}
	}
	return nil, false
}
