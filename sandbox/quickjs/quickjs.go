// Package quickjs runs each program in a fresh child of the app's own binary, on the QuickJS engine.
//
// Importing it is all the set-up there is: its init turns the process into a child when it was
// started as one. On Linux the child confines itself with seccomp, or runs nothing.
// On a platform without the engine, every run is a fault of kind Host.
package quickjs

import (
	"context"
	"sync"
	"time"

	"github.com/ratstack/ratstack/sandbox"
	"github.com/ratstack/ratstack/sandbox/ledger"
)

// Options bound the load on the machine. A field that is not positive takes the default in its comment.
type Options struct {
	AtOnce    int           // Programs that run at once: 8.
	Queue     int           // Programs that may wait for their turn: 64.
	QueueWait time.Duration // How long one waits before [sandbox.ErrBusy]: 5 s.
}

func (o Options) withDefaults() Options {
	if o.AtOnce <= 0 {
		o.AtOnce = 8
	}
	if o.Queue <= 0 {
		o.Queue = 64
	}
	if o.QueueWait <= 0 {
		o.QueueWait = 5 * time.Second
	}
	return o
}

// A Sandbox runs programs in child processes. It is safe for concurrent use.
type Sandbox struct {
	running   chan struct{}
	waiting   chan struct{}
	queueWait time.Duration
	start     func() (*child, error)

	mu     sync.Mutex
	keeper *keeper // Nil unless KeepWarm is running.
}

var (
	_ sandbox.Sandbox = (*Sandbox)(nil)
	_ sandbox.Warmer  = (*Sandbox)(nil)
)

// New returns a sandbox. It starts nothing.
func New(o Options) *Sandbox {
	o = o.withDefaults()
	return &Sandbox{
		running:   make(chan struct{}, o.AtOnce),
		waiting:   make(chan struct{}, o.Queue),
		queueWait: o.QueueWait,
		start:     startSelf,
	}
}

// Run runs p to its end. When ctx ends first, the result still lists the logs and the calls.
// Unless KeepWarm is running, the child is gone when Run returns.
func (s *Sandbox) Run(ctx context.Context, p sandbox.Program) (sandbox.Result, error) {
	if err := s.admit(ctx); err != nil {
		return sandbox.Result{}, err
	}
	timed, cancel := context.WithTimeout(ctx, p.Limits.WithDefaults().Time)
	defer cancel()
	book := ledger.Open(timed, p)

	c, err := s.take()
	if err != nil {
		s.release()
		return book.Fail(ledger.Broken(err)), nil
	}
	result := supervise(timed, c, book, p.Code)
	s.retire(c, result.Fault == nil)

	if result.Fault != nil && ctx.Err() != nil {
		return sandbox.Result{Logs: result.Logs, Calls: result.Calls}, ctx.Err()
	}
	return result, nil
}

// admit takes a place among the running programs, after a short wait if need be.
func (s *Sandbox) admit(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case s.running <- struct{}{}:
		return nil
	default:
	}
	select {
	case s.waiting <- struct{}{}:
		defer func() { <-s.waiting }()
	default:
		return sandbox.ErrBusy
	}
	select {
	case s.running <- struct{}{}:
		return nil
	case <-time.After(s.queueWait):
		return sandbox.ErrBusy
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *Sandbox) release() { <-s.running }
