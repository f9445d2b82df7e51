//go:build unix

package starter_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ratstack/ratstack/ratstacktest"
	"github.com/ratstack/ratstack/starter"
	"github.com/ratstack/ratstack/starter/core"
)

func TestEverySurfaceAgreesOnLinksAndPipes(t *testing.T) {
	t.Chdir(notes(t, "note.txt", ".env.local"))
	must(t, unix.Mkfifo("pipe", 0o644))
	for link, target := range map[string]string{"to-note": "note.txt", "to-env": ".env.local", "loop": "loop"} {
		must(t, os.Symlink(target, link))
	}
	ratstacktest.Run(t, starter.App(),
		countsNote("to-note"),
		offCLI(fails("to-env", core.FileDenied{Path: "to-env"})),
		fails("pipe", core.NotRegularFile{Path: "pipe"}),
		invalid("a loop of links", "loop"),
	)
}

func TestEverySurfaceHeedsPermissions(t *testing.T) {
	if os.Geteuid() == 0 { // Root may read anything.
		rerunAsNobody(t)
		return
	}
	t.Chdir(notes(t, "note.txt", "locked.txt", "locked/note.txt"))
	must(t, os.Chmod("locked.txt", 0))
	must(t, os.Chmod("locked", 0))
	t.Cleanup(func() { must(t, os.Chmod("locked", 0o755)) })
	ratstacktest.Run(t, starter.App(),
		countsNote("note.txt"),
		fails("locked.txt", core.FileDenied{Path: "locked.txt"}),
		fails("locked/note.txt", core.FileDenied{Path: "locked/note.txt"}),
	)
}

// rerunAsNobody runs the test as an ordinary user, from a copy of this program that the user can reach.
func rerunAsNobody(t *testing.T) {
	t.Helper()
	const nobody = 65534
	self, err := os.Executable()
	must(t, err)
	program, err := os.ReadFile(self)
	must(t, err)
	home := t.TempDir()
	must(t, os.Chmod(filepath.Dir(home), 0o755))
	must(t, os.Chown(home, nobody, nobody))
	must(t, os.WriteFile(filepath.Join(home, "test"), program, 0o755))

	child := exec.CommandContext(t.Context(), "./test", "-test.v", "-test.run=^"+t.Name()+"$")
	child.Dir, child.Env = home, []string{"TMPDIR=" + home}
	child.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Errorf("as an ordinary user: %v\n%s", err, output)
	}
}
