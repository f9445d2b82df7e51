//go:build (linux || darwin || windows) && (amd64 || arm64)

// Package guest is the sandbox child: it confines itself, runs one program and exits.
package guest

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/ratstack/ratstack/sandbox/internal/confine"
	"github.com/ratstack/ratstack/sandbox/internal/engine"
	"github.com/ratstack/ratstack/sandbox/internal/wire"
)

// A guest is the state of the child.
type guest struct {
	vm       *engine.VM
	inbox    chan wire.Frame
	out      io.Writer
	budget   wire.Budget
	deadline time.Time

	program  program
	watch    *engine.Watch
	calls    []call
	failures []failure
	timers   timers
	// ticking holds the promises of timer callbacks that have not finished.
	ticking  []engine.Value
	logBytes int64
}

// Main serves one program on the standard streams. It never returns.
func Main() {
	// During init this goroutine is tied to its thread, which makes every switch to another one slow.
	go serve()
	select {}
}

func serve() {
	stdin := pollableStdin()
	if err := confine.Self(); err != nil {
		die(fmt.Errorf("cannot confine the sandbox: %w", err))
	}
	g := &guest{inbox: make(chan wire.Frame, 1), out: os.Stdout}
	if err := g.prepare(); err != nil {
		die(err)
	}
	go g.listen(stdin)
	g.send(wire.Frame{Kind: wire.Ready})

	run := <-g.inbox
	g.budget = wire.ParseBudget(run.Data)
	g.deadline = time.Now().Add(g.budget.Time)
	g.vm.LimitMemory(g.budget.Memory)
	g.finish(g.run(run.Text))
}

// listen runs beside the program, so that the host's end is noticed even while the program spins.
func (g *guest) listen(stdin io.Reader) {
	frames := wire.NewReader(stdin, math.MaxUint64)
	for {
		frame, err := frames.Read()
		if err != nil {
			syscall.Exit(0)
		}
		g.inbox <- frame
	}
}

func (g *guest) send(frame wire.Frame) {
	if wire.Write(g.out, frame) != nil {
		syscall.Exit(1)
	}
}

// ask sends a frame that the host answers.
func (g *guest) ask(frame wire.Frame) wire.Frame {
	g.send(frame)
	return <-g.inbox
}

// finish sends the last frame and waits to be ended. Exiting now would take the processor from the host.
func (g *guest) finish(last wire.Frame) {
	g.send(last)
	select {}
}

// die leaves the reason for the host's log. Unlike os.Exit, syscall.Exit runs no hooks that want files.
func die(reason error) {
	fmt.Fprintln(os.Stderr, reason)
	syscall.Exit(1)
}

// run runs code, and returns the frame that tells how it ended.
func (g *guest) run(code string) wire.Frame {
	var problem *syntaxError
	if g.program, problem = compile(g.vm, code); problem != nil {
		return wire.Frame{Kind: wire.Unparsed, Text: clip(problem.message), Line: int32(problem.line)}
	}
	result, err := g.result()
	if err != nil {
		return g.explain(g.vm.Exception(err))
	}
	g.logUnhandled()
	return wire.Frame{Kind: wire.Returned, Data: result}
}

func (g *guest) result() ([]byte, error) {
	value, err := g.evaluate()
	if err != nil {
		return nil, err
	}
	if value.IsUndefined() || g.timers.isID(value) {
		return []byte("null"), g.finishWork()
	}
	result, err := engine.Encoding{Root: "result", Limit: int(g.budget.Result), Await: g.await}.Encode(value)
	if err == nil && slices.ContainsFunc(g.calls, call.awaited) {
		g.log("warn: The result came while code was still awaiting tool calls, so they were canceled and that code never ran. " +
			"Await all work before returning: await main(), or await Promise.all(items.map(...)) in place of forEach.")
	}
	return result, err
}

// finishWork sees a program without a result to its end, since what it does is all that it is for.
func (g *guest) finishWork() error {
	if err := g.drain(); err != nil {
		return err
	}
	switch {
	case len(g.timers.queue) > 0:
		g.log("warn: A timer was dropped, because it was due after the time limit.")
	case g.watch.Idle() && len(g.calls) == 0 && g.logBytes == 0:
		g.log("warn: The code declares functions, but none of them ran. Call yours and return its value, as in: return await run()")
	}
	return g.firstUnhandled()
}
