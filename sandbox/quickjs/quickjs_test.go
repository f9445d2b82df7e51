//go:build (linux || darwin || windows) && (amd64 || arm64)

package quickjs_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ratstack/ratstack/sandbox"
	"github.com/ratstack/ratstack/sandbox/quickjs"
	"github.com/ratstack/ratstack/sandbox/sandboxtest"
)

func Example() {
	box := quickjs.New(quickjs.Options{})
	result, err := box.Run(context.Background(), sandbox.Program{
		Code:  `const {n} = await tools.echo({n: 41}); console.log("got", n); return n + 1`,
		Tools: sandboxtest.Tools{"echo": sandboxtest.Echo},
	})
	fmt.Println(string(result.Value), result.Logs, result.Calls, err)
	// Output: 42 [log: got 41] [{echo true}] <nil>
}

func TestBehaviour(t *testing.T) {
	box := quickjs.New(quickjs.Options{})
	released := make(chan struct{})
	go func() {
		defer close(released)
		box.KeepWarm(t.Context())
	}()
	t.Cleanup(func() { <-released })
	sandboxtest.Run(t, box)
}

func TestSourceTooDeepForEsbuildStaysInTheChild(t *testing.T) {
	result, err := quickjs.New(quickjs.Options{}).Run(t.Context(), sandbox.Program{
		Code:   "let a: number = " + strings.Repeat("[", 250_000),
		Limits: sandbox.Limits{Compute: 300 * time.Millisecond, MemoryBytes: 8 << 20},
	})
	if err != nil || result.Fault == nil || result.Fault.Kind == sandbox.Host {
		t.Errorf("fault = %+v, error = %v", result.Fault, err)
	}
}

// occupy holds one place in box until the returned function is called.
func occupy(t *testing.T, box sandbox.Sandbox) (leave func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	inside, left := make(chan struct{}), make(chan struct{})
	tools := sandboxtest.Tools{"hang": func(ctx context.Context, input []byte) ([]byte, bool) {
		close(inside)
		<-ctx.Done()
		return input, true
	}}
	go func() {
		defer close(left)
		_, _ = box.Run(ctx, sandbox.Program{Code: "tools.hang()", Tools: tools, Limits: sandbox.Limits{Time: time.Hour}})
	}()
	<-inside
	return func() {
		cancel()
		<-left
	}
}

func TestAFullQueueIsBusyAndAQueuedProgramGetsItsTurn(t *testing.T) {
	box := quickjs.New(quickjs.Options{AtOnce: 1, Queue: 1, QueueWait: time.Hour})
	leave := occupy(t, box)
	errs := make(chan error)
	for range 2 {
		go func() {
			_, err := box.Run(t.Context(), sandbox.Program{})
			errs <- err
		}()
	}
	if err := <-errs; !errors.Is(err, sandbox.ErrBusy) {
		t.Errorf("past the queue: %v", err)
	}
	leave()
	if err := <-errs; err != nil {
		t.Errorf("in the queue: %v", err)
	}
}

func TestASlowQueueIsBusy(t *testing.T) {
	box := quickjs.New(quickjs.Options{AtOnce: 1, QueueWait: time.Millisecond})
	defer occupy(t, box)()
	if _, err := box.Run(t.Context(), sandbox.Program{}); !errors.Is(err, sandbox.ErrBusy) {
		t.Errorf("error = %v", err)
	}
}

func TestACallerCanLeaveTheQueue(t *testing.T) {
	box := quickjs.New(quickjs.Options{AtOnce: 1, QueueWait: time.Hour})
	defer occupy(t, box)()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := box.Run(ctx, sandbox.Program{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("error = %v", err)
	}
}
