// Package core is the app's domain: contracts, handlers, machines and the ports that they need.
// It imports no adapter and no transport.
package core

import (
	"fmt"
	"strings"

	"github.com/ratstack/ratstack/capability"
)

// InspectFile is the contract that [Inspect] handles.
var InspectFile = capability.Contract[Target, Stats]{
	Name: "inspectFile",
	Description: "Count a text file's lines, words, characters and bytes.\n\n" +
		"The command line reads any file that its user can. Every other caller reads only under " +
		"the app's root folder, and no file or folder whose name starts with a dot.",
	Failures: []capability.Failure{
		capability.Fails[FileNotFound](capability.NotFound),
		capability.Fails[FileDenied](capability.Denied),
		capability.Fails[NotRegularFile](capability.Failed),
	},
	ReadOnly:   true,
	Idempotent: true,
	Command:    capability.Command{Path: "stats", Args: []string{"path"}},
	Render:     Stats.String,
}

// A Target names a file.
type Target struct {
	Path string `json:"path" minLength:"1" maxLength:"4096" example:"README.md" doc:"The file's path."`
}

// Stats are the counts for one file.
type Stats struct {
	Path       string `json:"path" doc:"The path as it was given."`
	Bytes      int64  `json:"bytes" doc:"Bytes read, a byte-order mark included."`
	Characters int64  `json:"characters" doc:"Unicode code points. An invalid byte is one, and a byte-order mark none."`
	Words      int64  `json:"words" doc:"Runs of characters between Unicode white space."`
	Lines      int64  `json:"lines" doc:"Lines ended by LF, CRLF or CR, and an unended last one."`
}

// String writes the counts for a person.
func (s Stats) String() string {
	width := len(fmt.Sprint(s.Bytes)) // No count is larger.
	row := func(label string, n int64) string { return fmt.Sprintf("\n  %-10s  %*d", label, width, n) }
	name := strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(s.Path) // The CLI escapes every control character but these.
	return name + row("lines", s.Lines) + row("words", s.Words) + row("characters", s.Characters) + row("bytes", s.Bytes)
}

// Each failure holds only the path that the caller gave, so none can show one of the server's.
type (
	// FileNotFound means that nothing is at the path.
	FileNotFound Target
	// FileDenied means that the caller may not read the path. It does not say that a file is there.
	FileDenied Target
	// NotRegularFile means that the path is a folder, a pipe, a device or a socket.
	NotRegularFile Target
)

func (e FileNotFound) Error() string   { return "there is no file at " + e.Path }
func (e FileDenied) Error() string     { return "you may not read " + e.Path }
func (e NotRegularFile) Error() string { return e.Path + " is not a regular file" }
