//go:build unix

package disk

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ratstack/ratstack/starter/core"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enterTree makes a root with files around it, and changes to it. Each file holds its own name.
func enterTree(t *testing.T) (root string) {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	root = top + "/root"
	for _, path := range []string{"a", "docs/b", "docs/deep/c", "docs/.draft", ".env", ".git/config", "../outside", "../root2/d"} {
		path = filepath.Join(root, path)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(filepath.Base(path)), 0o644))
	}
	t.Chdir(root)
	for link, target := range map[string]string{
		"to-a": "a", "chain": "to-a", "to-deep": "docs/deep", "docs/up": "../a", "docs/absolute": root + "/a",
		"to-env": ".env", "env-chain": "to-env", "to-git": ".git", "docs/up-env": "../.env", "via-git": ".git/../a",
		"absolute-env": root + "/.env", "to-no-env": ".nothing", ".link": "a",
		"out": "../outside", "absolute-out": top + "/outside", "to-top": "..", "to-no-outside": "../nothing",
		"dangling": "nothing", "loop": "loop", "to-pipe": "pipe", "../alias": "root",
	} {
		must(t, os.Symlink(target, link))
	}
	must(t, unix.Mkfifo("pipe", 0o644))
	socket, err := net.Listen("unix", "socket")
	must(t, err)
	t.Cleanup(func() { must(t, socket.Close()) })
	return root
}

func content(file fs.File, err error) (string, error) {
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(file)
	return string(text), errors.Join(err, file.Close())
}

func checkReads(t *testing.T, files Inspector, reach core.Reach, path, want string) {
	t.Helper()
	if got, err := content(files.Open(t.Context(), path, reach)); err != nil || got != want {
		t.Errorf("%q with reach %d: got %q and %v, want %q", path, reach, got, err, want)
	}
}

func checkRefuses(t *testing.T, reach core.Reach, path string, want error) {
	t.Helper()
	if got, err := content(Inspector{}.Open(t.Context(), path, reach)); !errors.Is(err, want) {
		t.Errorf("%.50q with reach %d: got %q and %v, want %v", path, reach, got, err, want)
	}
}

func TestBothReachesAgreeUnderTheRoot(t *testing.T) {
	root := enterTree(t)
	for _, reach := range []core.Reach{core.Confined, core.Anywhere} {
		for path, want := range map[string]string{
			"a": "a", "./docs//b": "b", "docs/../a": "a", "chain": "a", "to-deep/c": "c", "docs/up": "a", "docs/absolute": "a",
			"to-deep/../b": "b", root + "/docs/b": "b", root + "/to-deep/../b": "b",
		} {
			checkReads(t, Inspector{}, reach, path, want)
		}
		for want, paths := range map[error][]string{
			fs.ErrNotExist:     {"nothing", "nothing/../a", "dangling", "a/b", "a/", "a/.", "to-a/", "pipe/b"},
			core.ErrNotRegular: {".", root, "docs", "docs/", "to-deep", "pipe", "to-pipe", "socket"},
			errTooManyLinks:    {"loop", "loop/a"},
			errTooLong:         {strings.Repeat("a", 300)},
			errNUL:             {"a\x00"},
		} {
			for _, path := range paths {
				checkRefuses(t, reach, path, want)
			}
		}
	}
}

func TestOnlyAnywhereReachesHiddenAndOutsideFiles(t *testing.T) {
	root := enterTree(t)
	for path, want := range map[string]string{
		".env": ".env", "docs/.draft": ".draft", ".git/config": "config", ".git/../a": "a", ".link": "a", root + "/.env": ".env",
		"to-env": ".env", "env-chain": ".env", "to-git/config": "config", "docs/up-env": ".env", "via-git": "a", "absolute-env": ".env",
		"../outside": "outside", "docs/../../outside": "outside", "../root/a": "a", root + "/../outside": "outside", root + "2/d": "d",
		"out": "outside", "absolute-out": "outside", "to-top/outside": "outside",
	} {
		checkReads(t, Inspector{}, core.Anywhere, path, want)
		checkRefuses(t, core.Confined, path, fs.ErrPermission)
	}
	checkRefuses(t, core.Anywhere, "/dev/zero", core.ErrNotRegular)
}

func TestADenialSaysNothingOfWhatIsThere(t *testing.T) {
	enterTree(t)
	for _, path := range []string{
		".nothing", ".ENV", "\u200c.env", ".git", ".git/nothing", ".env/a", "to-no-env", "to-git/nothing",
		"..", "../nothing", "to-no-outside", "/", "/nothing", "/dev/zero",
	} {
		checkRefuses(t, core.Confined, path, fs.ErrPermission)
	}
}

func TestTheRootMayBeALinkOrHidden(t *testing.T) {
	root := enterTree(t)
	alias := filepath.Join(root, "../alias")
	for _, path := range []string{"a", alias + "/a", root + "/a"} {
		checkReads(t, Inspector{Root: alias}, core.Confined, path, "a")
	}
	checkReads(t, Inspector{Root: ".git"}, core.Confined, root+"/.git/config", "config")
}

func TestAMissingRootIsNoMissingFile(t *testing.T) {
	enterTree(t)
	files := Inspector{Root: "nothing"}
	if _, err := files.Open(t.Context(), "a", core.Confined); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want a fault", err)
	}
	checkReads(t, files, core.Anywhere, "a", "a")
}

// The test stands between the walk's check and its open, so the swap always wins the race.
func TestASwapAfterTheCheckIsNoticed(t *testing.T) {
	for _, target := range []string{".env", ".git", ".nothing", "../outside", "pipe", "loop"} {
		t.Run(target, func(t *testing.T) {
			root, err := os.OpenRoot(enterTree(t))
			must(t, err)
			w := walk{folders: []*os.Root{root}}
			defer w.backTo(0)
			swap := func(name string) fs.FileInfo {
				seen, err := root.Lstat(name)
				must(t, errors.Join(err, os.RemoveAll(name), os.Symlink(target, name)))
				return seen
			}
			if got, err := content(w.open("a", swap("a"))); !errors.Is(err, core.ErrReplaced) {
				t.Errorf("for a file: got %q and %v", got, err)
			}
			if err := w.enter("docs", swap("docs")); !errors.Is(err, core.ErrReplaced) {
				t.Errorf("for a folder: got %v", err)
			}
		})
	}
}
