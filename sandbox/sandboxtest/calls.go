package sandboxtest

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ratstack/ratstack/sandbox"
)

// testCalls checks what tools see. A broken promise shows as a hang, which go test's timeout reports.
func testCalls(t *testing.T, box sandbox.Sandbox) {
	t.Run("eight run at once", func(t *testing.T) { testCallsAtOnce(t, box) })
	t.Run("a tool gets the caller's context", func(t *testing.T) { testContextValue(t, box) })
	t.Run("the end cancels calls in flight", func(t *testing.T) { testEndCancels(t, box) })
	t.Run("the caller cancels", func(t *testing.T) { testCallerCancels(t, box) })
	t.Run("a tool ignores its context", func(t *testing.T) { testDeafTool(t, box) })
	t.Run("names are asked for only when needed", func(t *testing.T) { testLazyNames(t, box) })
}

func testCallsAtOnce(t *testing.T, box sandbox.Sandbox) {
	var started atomic.Int32
	gate := make(chan struct{})
	tools := Tools{"meet": func(_ context.Context, input []byte) ([]byte, bool) {
		switch n := started.Add(1); {
		case n == 8:
			// Leave time for a ninth to start too early.
			time.AfterFunc(50*time.Millisecond, func() { close(gate) })
		case n > 8:
			select {
			case <-gate:
			default:
				return []byte(outOfStock), false
			}
		}
		<-gate
		return input, true
	}}
	code := "Promise.all([0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map(n => tools.meet(n)))"
	example{value: "[0,1,2,3,4,5,6,7,8,9]"}.compare(t, run(t, box, sandbox.Program{Code: code, Tools: tools}))
}

func testContextValue(t *testing.T, box sandbox.Sandbox) {
	type key struct{}
	tools := Tools{"who": func(ctx context.Context, _ []byte) ([]byte, bool) {
		caller, ok := ctx.Value(key{}).([]byte)
		return caller, ok
	}}
	ctx := context.WithValue(t.Context(), key{}, []byte(`"ada"`))
	result, err := box.Run(ctx, sandbox.Program{Code: "tools.who()", Tools: tools, Limits: patient(sandbox.Limits{})})
	if err != nil {
		t.Fatal(err)
	}
	example{value: `"ada"`}.compare(t, result)
}

func testEndCancels(t *testing.T, box sandbox.Sandbox) {
	canceled := make(chan struct{})
	tools := Tools{"hang": func(ctx context.Context, input []byte) ([]byte, bool) {
		<-ctx.Done()
		close(canceled)
		return input, true
	}}
	result := run(t, box, sandbox.Program{Code: "tools.hang(); return 1", Tools: tools})
	example{value: "1", calls: []sandbox.Call{{Name: "hang"}}}.compare(t, result)
	<-canceled
}

func testCallerCancels(t *testing.T, box sandbox.Sandbox) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	canceled := make(chan struct{})
	tools := Tools{"cancel": func(ctx context.Context, input []byte) ([]byte, bool) {
		cancel()
		<-ctx.Done()
		close(canceled)
		return input, true
	}}
	p := sandbox.Program{Code: "await tools.cancel(); for (;;);", Tools: tools, Limits: patient(sandbox.Limits{})}
	for _, when := range []string{"during", "before"} {
		if _, err := box.Run(ctx, p); !errors.Is(err, context.Canceled) {
			t.Errorf("canceled %s the run: error = %v", when, err)
		}
	}
	<-canceled
}

func testDeafTool(t *testing.T, box sandbox.Sandbox) {
	release := make(chan struct{})
	defer close(release)
	tools := Tools{"deaf": func(_ context.Context, input []byte) ([]byte, bool) {
		<-release
		return input, true
	}}
	p := sandbox.Program{Code: "await tools.deaf()", Tools: tools, Limits: sandbox.Limits{Time: 200 * time.Millisecond}}
	example{kind: sandbox.Timeout}.compare(t, run(t, box, p))
}

type countedNames struct {
	Tools
	asked atomic.Int32
}

func (c *countedNames) Names() []string {
	c.asked.Add(1)
	return c.Tools.Names()
}

func testLazyNames(t *testing.T, box sandbox.Sandbox) {
	tools := &countedNames{Tools: fixtures()}
	example{value: "1"}.compare(t, run(t, box, sandbox.Program{Code: "tools.echo(1)", Tools: tools}))
	if asked := tools.asked.Load(); asked != 0 {
		t.Errorf("Names was called %d times", asked)
	}
}
