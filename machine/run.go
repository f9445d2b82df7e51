package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// ErrStuck means that a state can be left only by an event, and none can come.
var ErrStuck = errors.New("waiting for an event, but Options.Events is nil or closed")

// Outcome is how a run ended.
type Outcome[S ~string] struct {
	// State is the final state.
	State S
	// Cause is the work's error if [Failed] led straight to State, an error
	// that wraps [context.DeadlineExceeded] if [TimedOut] did, and otherwise nil.
	Cause error
}

// Options adjust one run. The zero value is what [Machine.Run] uses.
type Options[S, E ~string] struct {
	// From resumes at a state other than the initial one.
	From S
	// Events brings events from outside. One that the state does not take is
	// dropped, as are [Done], [Failed] and [TimedOut].
	Events <-chan E
	// Observer is told of each step, in order, on the goroutine that called Run.
	Observer func(Step[S, E])
}

// Step is something that happened in a run.
type Step[S, E ~string] struct {
	Kind  Kind
	From  S
	Event E
	// To equals From unless Kind is [Moved].
	To S
	// Cause is the error behind a [Failed] or [TimedOut] event.
	Cause error
}

// Kind says what a [Step] did with its event.
type Kind string

// The kinds of step.
const (
	Moved   Kind = "moved"   // A transition was taken.
	Retried Kind = "retried" // The work failed and will be tried again.
	Dropped Kind = "dropped" // The state did not take an event from outside.
)

// Run drives the machine from its initial state to a final one.
//
// It returns an error and no outcome if ctx ends, the work crashes ([*Crash]),
// the run is stuck ([ErrStuck]), or no transition takes one of the run's own
// events. That last error wraps the event's cause, or [ErrRefused] for [Done].
//
// However it ends, no work is running by then. So the caller can release
// whatever the work stored in data with a plain defer.
func (m *Machine[S, E, D]) Run(ctx context.Context, data D) (Outcome[S], error) {
	return m.RunWith(ctx, data, Options[S, E]{})
}

// RunWith is [Machine.Run] with options.
func (m *Machine[S, E, D]) RunWith(ctx context.Context, data D, options Options[S, E]) (Outcome[S], error) {
	r := run[S, E, D]{Options: options, machine: m, data: data}
	last := Step[S, E]{To: cmp.Or(options.From, m.states[0].Name)}
	for {
		state, err := m.state(last.To)
		if err != nil {
			return Outcome[S]{}, err
		}
		if state.Final {
			return Outcome[S]{State: state.Name, Cause: last.Cause}, nil
		}
		if last, err = r.visit(ctx, state); err != nil {
			return Outcome[S]{}, inState(state.Name, err)
		}
		r.observe(Moved, last)
	}
}

type run[S, E ~string, D any] struct {
	Options[S, E]
	machine *Machine[S, E, D]
	data    D
}

// visit enters a state and returns the step that leaves it.
func (r *run[S, E, D]) visit(ctx context.Context, state *State[S, D]) (Step[S, E], error) {
	if err := ended(ctx); err != nil {
		return Step[S, E]{}, err
	}
	step, err := r.stay(ctx, state)
	// Work that gave up because the caller did has neither failed nor timed out.
	if err := cmp.Or(err, ended(ctx)); err != nil {
		return step, err
	}
	if builtIn(step.Event) && !r.route(&step) {
		return step, cmp.Or(step.Cause, refused(step.Event))
	}
	return step, nil
}

// stay spends the time in a state, until an event ends it.
func (r *run[S, E, D]) stay(ctx context.Context, state *State[S, D]) (Step[S, E], error) {
	if state.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, state.Timeout)
		defer cancel()
	}
	if state.Work == nil {
		return r.await(ctx, state, nil)
	}
	for failures := 0; ; failures++ {
		step, err := r.attempt(ctx, state, failures)
		if err != nil || step.Event != Failed || !state.Retry.allows(failures+1, step.Cause) {
			return step, err
		}
		r.observe(Retried, step)
	}
}

// attempt runs the work once, and does not return before the work has.
func (r *run[S, E, D]) attempt(ctx context.Context, state *State[S, D], failures int) (_ Step[S, E], err error) {
	work := start(ctx, state.Retry.pause(failures), state.Work, r.data)
	defer func() { // Deferred, so that a panic in the observer stops the work too.
		if workErr := work.stop(); As[*Crash](workErr) {
			err = workErr
		}
	}()
	return r.await(ctx, state, work)
}

// await waits for the end of the work, if there is any, for the end of ctx, or
// for an event from outside that the state takes. Only that last step comes
// back routed: the guards of the others must wait until the work has stopped.
func (r *run[S, E, D]) await(ctx context.Context, state *State[S, D], work *job) (Step[S, E], error) {
	var workDone <-chan struct{}
	if work != nil {
		workDone = work.done
	}
	for r.Events != nil || work != nil || state.Timeout > 0 {
		select {
		case <-ctx.Done():
			return r.raise(ctx, state, nil), nil
		case <-workDone:
			return r.raise(ctx, state, work.err), nil
		case event, open := <-r.Events:
			if !open {
				r.Events = nil
				continue
			}
			// This cannot race with the work: New refuses a guard that would.
			step := Step[S, E]{From: state.Name, Event: event, To: state.Name}
			if !builtIn(event) && r.route(&step) {
				return step, nil
			}
			r.observe(Dropped, step)
		}
	}
	return Step[S, E]{}, ErrStuck
}

// raise picks the run's own event, once the state's time or its work is over.
func (r *run[S, E, D]) raise(ctx context.Context, state *State[S, D], workErr error) Step[S, E] {
	step := Step[S, E]{From: state.Name, Event: Done, To: state.Name}
	if err := ended(ctx); err != nil {
		step.Event, step.Cause = TimedOut, fmt.Errorf("timed out after %v: %w", state.Timeout, err)
	} else if workErr != nil {
		step.Event, step.Cause = Failed, workErr
	}
	return step
}

// route sets the step's target, and reports whether a transition takes it.
func (r *run[S, E, D]) route(step *Step[S, E]) (ok bool) {
	step.To, ok = r.machine.target(step.From, step.Event, step.Cause, r.data)
	return ok
}

func (r *run[S, E, D]) observe(kind Kind, step Step[S, E]) {
	if r.Observer != nil {
		step.Kind = kind
		r.Observer(step)
	}
}
