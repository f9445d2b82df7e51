package machine_test

import (
	"context"
	"errors"
	"testing"

	"go.uber.org/goleak"

	"github.com/ratstack/ratstack/machine"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A counter has no lock, so the race detector sees any overlap of work and guards.
type counter struct{ n int }

type (
	definition = machine.Definition[string, string, *counter]
	state      = machine.State[string, *counter]
	transition = machine.Transition[string, string, *counter]
	options    = machine.Options[string, string]
	outcome    = machine.Outcome[string]
	step       = machine.Step[string, string]
)

var (
	errBusy   = errors.New("busy")
	errBroken = errors.New("broken")
)

func succeed(context.Context, *counter) error { return nil }

func failWith(err error) func(context.Context, *counter) error {
	return func(_ context.Context, c *counter) error {
		c.n++
		return err
	}
}

// hang writes to the data as late as work can: after it is cancelled.
func hang(ctx context.Context, c *counter) error {
	<-ctx.Done()
	c.n++
	return ctx.Err()
}

func positive(c *counter) bool { return c.n > 0 }

// task is a machine whose one working state has a final state for each way out.
func task(working state) *machine.Machine[string, string, *counter] {
	working.Name = "working"
	d := definition{States: []state{working}}
	add := func(t transition) {
		t.From = working.Name
		d.States = append(d.States, state{Name: t.To, Final: true})
		d.Transitions = append(d.Transitions, t)
	}
	add(transition{On: machine.Done, To: "done"})
	add(transition{On: machine.Failed, To: "gave up", Err: machine.Is(errBusy)})
	add(transition{On: machine.Failed, To: "failed"})
	add(transition{On: "abort", To: "aborted"})
	if working.Timeout > 0 {
		add(transition{On: machine.TimedOut, To: "late", Guard: positive})
	}
	return machine.Must(d)
}

func queued(events ...string) chan string {
	queue := make(chan string, len(events))
	for _, event := range events {
		queue <- event
	}
	close(queue)
	return queue
}
