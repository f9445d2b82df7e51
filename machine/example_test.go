package machine_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"testing/fstest"
	"time"

	"github.com/ratstack/ratstack/machine"
)

type (
	Stage string
	Event string
)

type reading struct {
	files fs.FS
	path  string
	file  fs.File
	bytes int64
}

func open(_ context.Context, r *reading) (err error) {
	r.file, err = r.files.Open(r.path)
	return err
}

func count(_ context.Context, r *reading) (err error) {
	r.bytes, err = io.Copy(io.Discard, r.file)
	return err
}

func (r *reading) close() {
	if r.file != nil {
		_ = r.file.Close()
	}
}

func Example() {
	measure := machine.Must(machine.Definition[Stage, Event, *reading]{
		States: []machine.State[Stage, *reading]{
			{Name: "opening", Work: open},
			{Name: "counting", Work: count},
			{Name: "done", Final: true},
			{Name: "missing", Final: true},
		},
		Transitions: []machine.Transition[Stage, Event, *reading]{
			{From: "opening", On: machine.Done, To: "counting"},
			{From: "opening", On: machine.Failed, To: "missing", Err: machine.Is(fs.ErrNotExist)},
			{From: "counting", On: machine.Done, To: "done"},
		},
	})

	files := fstest.MapFS{"note.txt": {Data: []byte("hello")}}
	for _, path := range []string{"note.txt", "lost.txt"} {
		r := &reading{files: files, path: path}
		outcome, err := measure.Run(context.Background(), r)
		r.close() // No work outlives Run, so this is safe however it ended.
		fmt.Println(outcome.State, r.bytes, outcome.Cause, err)
	}
	// Output:
	// done 5 <nil> <nil>
	// missing 0 open lost.txt: file does not exist <nil>
}

type link struct{ signed bool }

var optIn = machine.Must(machine.Definition[Stage, Event, link]{
	States: []machine.State[Stage, link]{
		{Name: "pending", Timeout: 72 * time.Hour},
		{Name: "confirmed", Final: true},
		{Name: "expired", Final: true},
	},
	Transitions: []machine.Transition[Stage, Event, link]{
		{From: "pending", On: "confirm", To: "confirmed", Guard: func(l link) bool { return l.signed }, Label: "signed"},
		{From: "pending", On: machine.TimedOut, To: "expired"},
	},
})

func ExampleMachine_Next() {
	fmt.Println(optIn.Next("pending", "confirm", link{signed: true}))
	fmt.Println(optIn.Next("expired", "confirm", link{signed: true}))
	// Output:
	// confirmed <nil>
	// expired state "expired": event refused: "confirm"
}

func ExampleMachine_Mermaid() {
	fmt.Print(optIn.Mermaid())
	// Output:
	// stateDiagram-v2
	//     state "pending" as s0
	//     state "confirmed" as s1
	//     state "expired" as s2
	//     [*] --> s0
	//     s0 --> s1: confirm if signed
	//     s0 --> s2: (after 72h0m0s)
	//     s1 --> [*]
	//     s2 --> [*]
}
