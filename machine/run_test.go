package machine_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ratstack/ratstack/machine"
)

func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestOutcomes(t *testing.T) {
	const second = time.Second
	busy := failWith(fmt.Errorf("pushing: %w", errBusy))
	deaf := func(_ context.Context, c *counter) error { <-time.After(5 * second); c.n++; return nil }
	for _, c := range []struct {
		name     string
		working  state
		events   []string
		want     string
		cause    error
		attempts int
		took     time.Duration // On the bubble's clock, so exact.
	}{
		{name: "done", working: state{Work: failWith(nil), Retry: machine.Retry{Attempts: 3}}, want: "done", attempts: 1},
		{name: "matched error", working: state{Work: busy}, want: "gave up", cause: errBusy, attempts: 1},
		{name: "other error", working: state{Work: failWith(errBroken)}, want: "failed", cause: errBroken, attempts: 1},
		{name: "an event cancels work", working: state{Work: hang}, events: []string{"abort"}, want: "aborted", attempts: 1},
		{
			name: "the work's own deadline is a failure", working: state{Work: failWith(context.DeadlineExceeded), Timeout: second},
			want: "failed", cause: context.DeadlineExceeded, attempts: 1,
		},
		{
			name: "a timeout cancels work", working: state{Work: hang, Timeout: second, Retry: machine.Retry{Attempts: 3}},
			want: "late", cause: context.DeadlineExceeded, attempts: 1, took: second,
		},
		{
			name: "work that ignores its context is awaited", working: state{Work: deaf, Timeout: second},
			want: "late", cause: context.DeadlineExceeded, attempts: 1, took: 5 * second,
		},
		{
			name: "pauses double up to the cap", working: state{Work: busy, Retry: machine.Retry{Attempts: 5, Delay: second, MaxDelay: 5 * second}},
			want: "gave up", cause: errBusy, attempts: 5, took: (1 + 2 + 4 + 5) * second,
		},
		{
			name: "pauses do not overflow", working: state{Work: busy, Retry: machine.Retry{Attempts: 200, Delay: second, MaxDelay: second}},
			want: "gave up", cause: errBusy, attempts: 200, took: 199 * second,
		},
		{
			name: "If picks what to retry", working: state{Work: failWith(errBroken), Retry: machine.Retry{Attempts: 3, If: machine.Is(errBusy)}},
			want: "failed", cause: errBroken, attempts: 1,
		},
		{
			name: "a timeout spans retries", working: state{Work: busy, Timeout: 3 * second, Retry: machine.Retry{Attempts: 9, Delay: second}},
			want: "late", cause: context.DeadlineExceeded, attempts: 2, took: 3 * second,
		},
	} {
		bubble(t, c.name, func(t *testing.T) {
			var data counter
			began := time.Now()
			got, err := task(c.working).RunWith(t.Context(), &data, options{Events: queued(c.events...)})
			if err != nil || got.State != c.want || !errors.Is(got.Cause, c.cause) {
				t.Errorf("got %v, %v; want %s, %v", got, err, c.want, c.cause)
			}
			if took := time.Since(began); data.n != c.attempts || took != c.took {
				t.Errorf("%d attempts in %v, want %d in %v", data.n, took, c.attempts, c.took)
			}
		})
	}
}

func TestACrashIsNeverAnOutcome(t *testing.T) {
	panics := func(context.Context, *counter) error { panic(errBusy) }
	for name, work := range map[string]func(context.Context, *counter) error{
		"panic":              panics,
		"nil panic":          func(context.Context, *counter) error { panic(nil) },
		"Goexit":             func(context.Context, *counter) error { runtime.Goexit(); return nil },
		"after cancellation": func(ctx context.Context, c *counter) error { _ = hang(ctx, c); panic("late") },
		"in an inner machine": func(ctx context.Context, c *counter) error {
			_, err := task(state{Work: panics}).Run(ctx, c)
			return err
		},
	} {
		bubble(t, name, func(t *testing.T) {
			m := task(state{Work: work, Timeout: time.Second, Retry: machine.Retry{Attempts: 3}})
			got, err := m.RunWith(t.Context(), &counter{}, options{Observer: func(s step) { t.Errorf("observed %v", s) }})
			crash, crashed := errors.AsType[*machine.Crash](err)
			if !crashed || got != (outcome{}) || errors.Is(err, errBusy) {
				t.Fatalf("got %v, %v", got, err)
			}
			if !strings.HasPrefix(err.Error(), `state "working": `) || !strings.Contains(string(crash.Stack), "run_test.go") {
				t.Errorf("%v does not say where:\n%s", err, crash.Stack)
			}
		})
	}
}

func TestAnEndedContextIsNeverAnOutcome(t *testing.T) {
	for name, c := range map[string]struct {
		working  state
		patience time.Duration
		attempts int
	}{
		"before work":    {state{Work: failWith(nil)}, 0, 0},
		"during work":    {state{Work: hang, Timeout: time.Hour}, time.Second, 1},
		"during a pause": {state{Work: failWith(errBusy), Retry: machine.Retry{Attempts: 2, Delay: time.Hour}}, time.Second, 1},
	} {
		bubble(t, name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), c.patience)
			defer cancel()
			var data counter
			got, err := task(c.working).Run(ctx, &data)
			if !errors.Is(err, context.DeadlineExceeded) || got != (outcome{}) || data.n != c.attempts {
				t.Errorf("got %v, %v after %d attempts", got, err, data.n)
			}
		})
	}
}

func TestEventsThatNoTransitionTakes(t *testing.T) {
	for _, c := range []struct{ workErr, want error }{{errBroken, errBroken}, {nil, machine.ErrRefused}} {
		m := machine.Must(definition{
			States: []state{{Name: "a", Work: failWith(c.workErr)}, {Name: "b", Final: true}},
			Transitions: []transition{
				{From: "a", On: machine.Done, To: "b", Guard: func(c *counter) bool { return c.n > 1 }},
				{From: "a", On: machine.Failed, To: "b", Err: machine.As[*fs.PathError]},
			},
		})
		if got, err := m.Run(t.Context(), &counter{}); !errors.Is(err, c.want) || got != (outcome{}) {
			t.Errorf("got %v, %v; want %v", got, err, c.want)
		}
	}
}

func TestTheObserverSeesEveryStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		events := make(chan string)
		time.AfterFunc(time.Second, func() {
			for _, event := range []string{"unknown", machine.Done, "abort"} {
				events <- event
			}
		})
		var got []step
		m := task(state{Work: failWith(errBusy), Retry: machine.Retry{Attempts: 2, Delay: time.Hour}})
		_, err := m.RunWith(t.Context(), &counter{}, options{Events: events, Observer: func(s step) { got = append(got, s) }})
		want := []step{
			{Kind: machine.Retried, From: "working", Event: machine.Failed, To: "working", Cause: errBusy},
			{Kind: machine.Dropped, From: "working", Event: "unknown", To: "working"},
			{Kind: machine.Dropped, From: "working", Event: machine.Done, To: "working"},
			{Kind: machine.Moved, From: "working", Event: "abort", To: "aborted"},
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v\nwant %v", got, err, want)
		}
	})
}

func TestAPanicInTheObserverStopsTheWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var data counter
		defer func() {
			if value := recover(); value != "observer" || data.n != 1 {
				t.Errorf("recovered %v with %d jobs stopped", value, data.n)
			}
		}()
		_, _ = task(state{Work: hang}).RunWith(t.Context(), &data, options{
			Events:   queued("unknown"),
			Observer: func(step) { panic("observer") },
		})
	})
}

func TestWaitingStates(t *testing.T) {
	m := machine.Must(definition{
		States: []state{{Name: "draft"}, {Name: "review", Timeout: time.Hour}, {Name: "expired", Final: true}},
		Transitions: []transition{
			{From: "draft", On: "submit", To: "review"},
			{From: "review", On: "remind", To: "review"},
			{From: "review", On: machine.TimedOut, To: "expired"},
		},
	})
	for _, events := range []chan string{nil, queued("remind")} {
		if _, err := m.RunWith(t.Context(), nil, options{Events: events}); !errors.Is(err, machine.ErrStuck) {
			t.Errorf("got %v, want ErrStuck", err)
		}
	}
	if _, err := m.RunWith(t.Context(), nil, options{From: "lost"}); fmt.Sprint(err) != `unknown state "lost"` {
		t.Errorf("resuming at an unknown state: %v", err)
	}
	bubble(t, "entering again restarts the timeout", func(t *testing.T) {
		events, began := make(chan string), time.Now()
		time.AfterFunc(30*time.Minute, func() { events <- "remind" })
		got, err := m.RunWith(t.Context(), nil, options{From: "review", Events: events})
		if took := time.Since(began); err != nil || got.State != "expired" || took != 90*time.Minute {
			t.Errorf("got %v, %v after %v", got, err, took)
		}
	})
}

func BenchmarkRunTwoWorkingStates(b *testing.B) {
	m := machine.Must(definition{
		States:      []state{{Name: "a", Work: succeed}, {Name: "b", Work: succeed}, {Name: "c", Final: true}},
		Transitions: []transition{{From: "a", On: machine.Done, To: "b"}, {From: "b", On: machine.Done, To: "c"}},
	})
	for b.Loop() {
		if _, err := m.Run(b.Context(), nil); err != nil {
			b.Fatal(err)
		}
	}
}
