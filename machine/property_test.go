package machine_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ratstack/ratstack/internal/seeded"
	"github.com/ratstack/ratstack/machine"
)

// A ledger has no lock, so the race detector sees any overlap of work and guards.
type ledger struct{ started, stopped int }

func drawSeconds(t *rapid.T, label string, least, most int) time.Duration {
	return time.Duration(rapid.IntRange(least, most).Draw(t, label)) * time.Second
}

func drawWork(t *rapid.T) func(context.Context, *ledger) error {
	takes := drawSeconds(t, "takes", 1, 4)
	ending := rapid.SampledFrom([]string{"done", "done", "fail", "fail", "crash"}).Draw(t, "ending")
	return func(ctx context.Context, l *ledger) error {
		l.started++
		select {
		case <-time.After(takes):
		case <-ctx.Done():
		}
		switch ending {
		case "crash":
			panic("crash") // Without counting as stopped.
		case "fail":
			l.stopped++
			return errBusy
		}
		l.stopped++
		return nil
	}
}

// drawMachine chains its states by "next", so that all are reachable and can finish.
func drawMachine(t *rapid.T) *machine.Machine[string, string, *ledger] {
	names := slices.Concat([]string{"a", "b", "c", "d"}[:rapid.IntRange(1, 4).Draw(t, "states")], []string{"end"})
	var d machine.Definition[string, string, *ledger]
	for i, name := range names[:len(names)-1] {
		s := machine.State[string, *ledger]{Name: name, Timeout: drawSeconds(t, "timeout", 0, 5)}
		d.Transitions = append(d.Transitions, machine.Transition[string, string, *ledger]{From: name, On: "next", To: names[i+1]})
		var raised []string
		if s.Timeout > 0 {
			raised = append(raised, machine.TimedOut)
		}
		if rapid.Bool().Draw(t, "works") {
			s.Work = drawWork(t)
			s.Retry = machine.Retry{Attempts: rapid.IntRange(1, 3).Draw(t, "attempts"), Delay: drawSeconds(t, "delay", 0, 2)}
			raised = append(raised, machine.Done, machine.Failed)
		}
		for _, event := range raised {
			d.Transitions = append(d.Transitions, machine.Transition[string, string, *ledger]{
				From: name, On: event, To: rapid.SampledFrom(names).Draw(t, "to"),
				Guard: func(l *ledger) bool { return l.started == l.stopped },
			})
		}
		d.States = append(d.States, s)
	}
	d.States = append(d.States, machine.State[string, *ledger]{Name: "end", Final: true})
	return machine.Must(d)
}

func TestARunFollowsNextAndLeavesNoWorkBehind(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := drawMachine(t)
			sent := rapid.SliceOfN(rapid.SampledFrom([]string{"next", "noise", machine.Done}), 0, 6).Draw(t, "events")
			events := make(chan string, len(sent))
			for _, event := range sent {
				defer time.AfterFunc(drawSeconds(t, "at", 0, 12), func() { events <- event }).Stop()
			}
			ctx, cancel := context.WithTimeout(context.Background(), drawSeconds(t, "patience", 1, 30))
			defer cancel()

			var data ledger
			var steps []step
			got, err := m.RunWith(ctx, &data, options{Events: events, Observer: func(s step) { steps = append(steps, s) }})

			crashed := machine.As[*machine.Crash](err)
			if unfinished := data.started - data.stopped; unfinished > 1 || crashed != (unfinished == 1) {
				t.Fatalf("%+v, but the error is %v", data, err)
			}
			if err != nil && !crashed && !errors.Is(err, context.DeadlineExceeded) {
				t.Fatalf("unexpected error: %v", err)
			}
			if at := replay(t, m, steps); (at == "end") != (err == nil) || (got.State == "end") != (err == nil) {
				t.Fatalf("the steps lead to %s, but the run gave %v, %v", at, got, err)
			}
		})
	})
}

func replay(t *rapid.T, m *machine.Machine[string, string, *ledger], steps []step) string {
	at := "a"
	for _, s := range slices.DeleteFunc(steps, func(s step) bool { return s.Kind != machine.Moved }) {
		next, err := m.Next(at, s.Event, &ledger{})
		if err != nil || s.From != at || s.To != next {
			t.Fatalf("observed %v, but Next leads from %s to %s, %v", s, at, next, err)
		}
		at = next
	}
	return at
}
