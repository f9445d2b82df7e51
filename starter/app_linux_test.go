package starter_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/ratstacktest"
	"github.com/ratstack/ratstack/starter"
	"github.com/ratstack/ratstack/starter/core"
)

func TestAFileThatClaimsToBeEmptyIsRead(t *testing.T) {
	target := core.Target{Path: "/proc/version"}
	text, err := os.ReadFile(target.Path)
	must(t, err)
	want := core.Stats{
		Path: target.Path, Bytes: int64(len(text)), Characters: int64(len([]rune(string(text)))),
		Words: int64(len(strings.Fields(string(text)))), Lines: 1,
	}
	cliOnly := ratstack.App{Name: "cli", Cartridges: []ratstack.Cartridge{starter.Files{}}}
	ratstacktest.Run(t, cliOnly, ratstacktest.Returns("in /proc", core.InspectFile, target, want))
}
