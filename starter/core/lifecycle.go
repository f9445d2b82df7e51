package core

import (
	"context"
	"io/fs"

	"github.com/ratstack/ratstack/machine"
)

type (
	stage string
	event string
)

const (
	opening   stage = "opening"
	counting  stage = "counting"
	counted   stage = "counted"
	missing   stage = "missing"
	denied    stage = "denied"
	irregular stage = "irregular"
	malformed stage = "malformed"
)

// lifecycle is the ways that an inspection can go. An error that no transition takes is a fault.
var lifecycle = machine.Must(machine.Definition[stage, event, *inspection]{
	States: []machine.State[stage, *inspection]{
		// An editor saves a file by replacing it, so that is worth another try.
		{Name: opening, Work: openFile, Retry: machine.Retry{Attempts: 3, If: machine.Is(ErrReplaced)}},
		{Name: counting, Work: countFile},
		{Name: counted, Final: true},
		{Name: missing, Final: true},
		{Name: denied, Final: true},
		{Name: irregular, Final: true},
		{Name: malformed, Final: true},
	},
	Transitions: []machine.Transition[stage, event, *inspection]{
		{From: opening, On: machine.Done, To: counting},
		{From: opening, On: machine.Failed, To: missing, Err: machine.Is(fs.ErrNotExist)},
		{From: opening, On: machine.Failed, To: denied, Err: machine.Is(fs.ErrPermission)},
		{From: opening, On: machine.Failed, To: denied, Err: machine.Is(ErrReplaced)},
		{From: opening, On: machine.Failed, To: irregular, Err: machine.Is(ErrNotRegular)},
		{From: opening, On: machine.Failed, To: malformed, Err: machine.As[BadPath]},
		{From: counting, On: machine.Done, To: counted},
		// Some files, as in /proc, check their permissions only when read.
		{From: counting, On: machine.Failed, To: denied, Err: machine.Is(fs.ErrPermission)},
	},
})

// An inspection is the data of one run of the lifecycle.
type inspection struct {
	files FileInspector
	path  string
	reach Reach

	file  fs.File
	stats Stats
}

func openFile(ctx context.Context, job *inspection) error {
	file, err := job.files.Open(ctx, job.path, job.reach)
	if err == nil {
		job.file = file
	}
	return err
}

func countFile(ctx context.Context, job *inspection) error {
	info, err := job.file.Stat()
	if err != nil {
		return err
	}
	source := &progressReader{ctx: ctx, source: job.file, name: job.path, size: info.Size()}
	text, err := count(source)
	job.stats = Stats{Path: job.path, Bytes: source.read, Characters: text.characters, Words: text.words, Lines: text.lines}
	return err
}

func (job *inspection) close() {
	if job.file != nil {
		_ = job.file.Close() // It was only read, so nothing can be lost.
	}
}
