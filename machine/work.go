package machine

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"
)

// Crash is the error of a run whose work panicked or called [runtime.Goexit].
// No transition can take it. It wraps nothing, so that a panic with an error
// value is not mistaken for that error.
type Crash struct {
	// Value is what the work panicked with, or nil after Goexit.
	Value any
	// Stack is the stack of the work's goroutine at the crash.
	Stack []byte
}

// Error gives the panic's value, without the stack.
func (c *Crash) Error() string {
	if c.Value == nil {
		return "work crashed: runtime.Goexit was called"
	}
	return fmt.Sprintf("work crashed: %v", c.Value)
}

// A job is one attempt at a state's work. It has a goroutine of its own,
// since Goexit cannot be stopped on the goroutine that calls it.
type job struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error // Set before done is closed.
}

func start[D any](ctx context.Context, pause time.Duration, work func(context.Context, D) error, data D) *job {
	ctx, cancel := context.WithCancel(ctx)
	j := &job{cancel: cancel, done: make(chan struct{})}
	go func() {
		returned := false
		defer func() {
			if !returned {
				j.err = &Crash{Value: recover(), Stack: debug.Stack()}
			}
			close(j.done)
		}()
		if j.err = sleep(ctx, pause); j.err == nil {
			j.err = work(ctx, data)
		}
		returned = true
	}()
	return j
}

// stop cancels the job and waits for it, which hands the data back to the run.
func (j *job) stop() error {
	j.cancel()
	<-j.done
	return j.err
}

func sleep(ctx context.Context, d time.Duration) error {
	if d == 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return ended(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// ended is ctx.Err without its lag. Work that hands the deadline to a socket
// can fail on it just before the context's own timer fires.
func ended(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		return context.DeadlineExceeded
	}
	return nil
}
