// Package machine describes a lifecycle as a small typed state machine.
//
// A [Definition] is plain data. [New] checks it and gives a [Machine], which
// can run to an outcome ([Machine.Run]), take one step from a stored state
// ([Machine.Next]) or draw itself ([Machine.Mermaid]).
//
// Throughout, S is the type of the states, E the type of the events, and D the
// data that work and guards share, usually a pointer to a struct.
package machine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// The events that a run raises itself. They are untyped, so they fit any event type.
const (
	// Done is raised when a state's work returns nil.
	Done = "(done)"
	// Failed is raised when a state's work returns an error that is not retried.
	Failed = "(failed)"
	// TimedOut is raised when a state has lasted for its Timeout.
	TimedOut = "(timed out)"
)

// ErrRefused means that no transition takes an event in the current state.
var ErrRefused = errors.New("event refused")

// Definition describes a machine.
type Definition[S, E ~string, D any] struct {
	// States lists every state. The first is the initial one.
	States []State[S, D]
	// Transitions are tried in order, and the first that fits is taken.
	Transitions []Transition[S, E, D]
}

// State is one stage of a lifecycle. With only a Name, it waits for an event.
type State[S ~string, D any] struct {
	Name S
	// Work starts on entering the state, and its context ends on leaving it.
	// The run always waits for it to return, and nothing else touches the
	// data until then.
	Work func(ctx context.Context, data D) error
	// Retry says when Work is tried again after an error.
	Retry Retry
	// Timeout bounds the whole stay, retries included. Zero means no bound.
	Timeout time.Duration
	// Final makes the state an outcome, which ends the run.
	Final bool
}

// Transition leads from one state to another on an event. One that leads back
// to its own state starts that state's work and timeout afresh.
type Transition[S, E ~string, D any] struct {
	From S
	On   E
	To   S
	// Guard, if set, must accept the data.
	Guard func(data D) bool
	// Err, if set, must accept the work's error. It goes only with [Failed].
	// See [Is] and [As].
	Err func(error) bool
	// Label says in the diagram what Guard or Err asks for.
	Label string
}

// Is returns a test for errors that wrap target, for [Transition.Err] or [Retry.If].
func Is(target error) func(error) bool {
	return func(err error) bool { return errors.Is(err, target) }
}

// As reports whether err wraps a T. As[T] suits [Transition.Err] and [Retry.If].
func As[T error](err error) bool {
	_, found := errors.AsType[T](err)
	return found
}

// Machine is a checked [Definition]. It is immutable, so any number of runs can share it.
type Machine[S, E ~string, D any] struct {
	states  []State[S, D]
	indexOf map[S]int
	leaving map[S][]Transition[S, E, D]
}

// New builds a machine, or refuses a definition that cannot work and names every cause.
func New[S, E ~string, D any](definition Definition[S, E, D]) (*Machine[S, E, D], error) {
	m := &Machine[S, E, D]{
		states:  slices.Clone(definition.States),
		indexOf: map[S]int{},
		leaving: map[S][]Transition[S, E, D]{},
	}
	for i, state := range slices.Backward(m.states) {
		m.indexOf[state.Name] = i
	}
	for _, transition := range definition.Transitions {
		m.leaving[transition.From] = append(m.leaving[transition.From], transition)
	}
	if err := m.check(definition.Transitions); err != nil {
		return nil, fmt.Errorf("machine cannot work:\n%w", err)
	}
	return m, nil
}

// Must is [New] for a definition written in the source: it panics on a refusal.
func Must[S, E ~string, D any](definition Definition[S, E, D]) *Machine[S, E, D] {
	m, err := New(definition)
	if err != nil {
		panic(err)
	}
	return m
}

// Next returns the state that an event leads to. It calls guards and runs
// nothing else, so it suits a state that is stored between requests. On an
// error it returns from; the error wraps [ErrRefused] unless from is unknown.
func (m *Machine[S, E, D]) Next(from S, event E, data D) (S, error) {
	if _, err := m.state(from); err != nil {
		return from, err
	}
	to, ok := m.target(from, event, nil, data)
	if !ok {
		return from, inState(from, refused(event))
	}
	return to, nil
}

func (m *Machine[S, E, D]) target(from S, event E, cause error, data D) (to S, ok bool) {
	for _, t := range m.leaving[from] {
		if t.fits(event, cause, data) {
			return t.To, true
		}
	}
	return from, false
}

func (t Transition[S, E, D]) fits(event E, cause error, data D) bool {
	return t.On == event &&
		(t.Err == nil || cause != nil && t.Err(cause)) &&
		(t.Guard == nil || t.Guard(data))
}

func (m *Machine[S, E, D]) state(name S) (*State[S, D], error) {
	i, ok := m.indexOf[name]
	if !ok {
		return nil, fmt.Errorf("unknown state %q", name)
	}
	return &m.states[i], nil
}

// builtIn reports whether event is one that a run raises itself.
func builtIn[E ~string](event E) bool {
	return event == Done || event == Failed || event == TimedOut
}

func refused[E ~string](event E) error {
	return fmt.Errorf("%w: %q", ErrRefused, event)
}

func inState[S ~string](name S, err error) error {
	return fmt.Errorf("state %q: %w", name, err)
}
