//go:build amd64 || arm64

package quickjs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ratstack/ratstack/sandbox"
	"github.com/ratstack/ratstack/sandbox/internal/wire"
	"github.com/ratstack/ratstack/sandbox/sandboxtest"
)

var unhurried = sandbox.Limits{Time: time.Minute, Compute: time.Minute}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// watched returns a sandbox that reports each child it starts.
func watched() (*Sandbox, <-chan *child) {
	box, started := New(Options{}), make(chan *child, 1000)
	box.start = func() (*child, error) {
		c, err := startSelf()
		started <- c
		return c, err
	}
	return box, started
}

// keepWarm returns a function that ends KeepWarm and waits for it.
func keepWarm(t *testing.T, box *Sandbox) (release func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var keeper sync.WaitGroup
	keeper.Go(func() { box.KeepWarm(ctx) })
	return func() {
		cancel()
		keeper.Wait()
	}
}

// assertNoChildren fails if this process has a child, even a zombie.
func assertNoChildren(t *testing.T) {
	t.Helper()
	if pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); !errors.Is(err, unix.ECHILD) {
		t.Errorf("a child is left: wait gave %d, %v", pid, err)
	}
}

func awaitExit(t *testing.T, c *child) {
	t.Helper()
	defer c.stop()
	select {
	case <-c.exited:
	case <-time.After(time.Minute):
		t.Error("the child lives on")
	}
}

// running starts a real child on code, and returns once that has logged.
func running(code string) *child {
	c := must(startSelf())
	frames := wire.NewReader(c.stdout, 1<<10)
	must(frames.Read())
	budget := wire.Budget{Memory: 1 << 30, Logs: 1 << 40}
	must(0, wire.Write(c.stdin, wire.Frame{Kind: wire.Run, Text: code, Data: budget.Bytes()}))
	must(frames.Read())
	return c
}

// during calls inspect while a real child waits for a tool.
func during(t *testing.T, limits sandbox.Limits, after string, inspect func(pid int)) sandbox.Result {
	t.Helper()
	box, started := watched()
	tools := sandboxtest.Tools{"inspect": func(_ context.Context, input []byte) ([]byte, bool) {
		inspect((<-started).process.Pid)
		return input, true
	}}
	return must(box.Run(t.Context(), sandbox.Program{Code: "await tools.inspect();" + after, Tools: tools, Limits: limits}))
}

func TestTheChildIsIsolated(t *testing.T) {
	result := during(t, unhurried, "", func(pid int) {
		proc := fmt.Sprintf("/proc/%d/", pid)
		if environment := must(os.ReadFile(proc + "environ")); len(environment) > 0 {
			t.Errorf("it has %d bytes of environment", len(environment))
		}
		if group := must(unix.Getpgid(pid)); group != pid {
			t.Errorf("it is in group %d", group)
		}
		for _, thread := range must(os.ReadDir(proc + "task")) {
			status := string(must(os.ReadFile(proc + "task/" + thread.Name() + "/status")))
			if !strings.Contains(status, "NoNewPrivs:\t1") || !strings.Contains(status, "Seccomp:\t2") {
				t.Errorf("a thread is not confined:\n%s", status)
			}
		}
		for resource, want := range map[int]bool{unix.RLIMIT_CPU: true, unix.RLIMIT_CORE: true, unix.RLIMIT_DATA: !raceDetector} {
			var limit unix.Rlimit
			must(0, unix.Prlimit(pid, resource, nil, &limit))
			if want && limit.Max > 1<<30 {
				t.Errorf("resource %d is limited to %d", resource, limit.Max)
			}
		}
	})
	if result.Fault != nil {
		t.Errorf("fault = %+v", result.Fault)
	}
}

func TestAChildThatGetsNoProcessorIsNotComputing(t *testing.T) {
	limits := sandbox.Limits{Time: time.Minute, Compute: 100 * time.Millisecond}
	result := during(t, limits, "1", func(pid int) {
		must(0, unix.Kill(pid, unix.SIGSTOP))
		time.AfterFunc(3*limits.Compute, func() { _ = unix.Kill(pid, unix.SIGCONT) })
	})
	if result.Fault != nil {
		t.Errorf("fault = %+v", result.Fault)
	}
}

func TestAKilledChildIsAHostFault(t *testing.T) {
	result := during(t, unhurried, "", func(pid int) { must(0, unix.Kill(pid, unix.SIGKILL)) })
	if fault := result.Fault; fault == nil || fault.Kind != sandbox.Host || !strings.Contains(fault.Cause.Error(), "killed") {
		t.Errorf("fault = %+v", fault)
	}
}

func TestCancelingEndsASpinningChildAndKeepsItsLogs(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	tools := sandboxtest.Tools{"cancel": func(_ context.Context, input []byte) ([]byte, bool) {
		cancel()
		return input, true
	}}
	code := "console.log('a'); tools.cancel(); for (;;);"
	result, err := New(Options{}).Run(ctx, sandbox.Program{Code: code, Tools: tools, Limits: unhurried})
	if !errors.Is(err, context.Canceled) || len(result.Logs) != 1 || len(result.Calls) != 1 {
		t.Errorf("result = %+v, error = %v", result, err)
	}
	assertNoChildren(t)
}

func TestSIGTERMEndsAChild(t *testing.T) {
	c := running("console.log(); for (;;);")
	must(0, c.process.Signal(syscall.SIGTERM))
	awaitExit(t, c)
}

func TestStopSendsSIGTERMAndThenSIGKILL(t *testing.T) {
	c := must(startImpostor("stubborn"))
	frames := wire.NewReader(c.stdout, 1<<10)
	must(frames.Read())
	// Stopped, it cannot take the signal, which then stays pending where the test can see it.
	must(0, c.process.Signal(syscall.SIGSTOP))
	must(0, unix.Waitid(unix.P_PID, c.process.Pid, new(unix.Siginfo), unix.WSTOPPED, nil))
	status := must(os.Open(fmt.Sprintf("/proc/%d/status", c.process.Pid)))
	defer closeAll(status)

	began := time.Now()
	go c.stop()
	if !sawPendingSIGTERM(status) {
		t.Error("no SIGTERM came first")
	}
	awaitExit(t, c)
	if signal := c.state.Sys().(syscall.WaitStatus).Signal(); signal != syscall.SIGKILL || time.Since(began) < grace {
		t.Errorf("it ended by %v after %v", signal, time.Since(began))
	}
}

func sawPendingSIGTERM(status *os.File) bool {
	text := make([]byte, 8<<10)
	for {
		n, _ := status.ReadAt(text, 0)
		if seen := strings.Contains(string(text[:n]), "ShdPnd:\t0000000000004000"); seen || n == 0 {
			return seen
		}
		time.Sleep(time.Millisecond)
	}
}

func TestTheEndOfStdinEndsASpinningChild(t *testing.T) {
	for _, spin := range []string{"for (;;);", "Array.prototype.reverse.call({length: 2**52})"} {
		c := running("console.log();" + spin)
		closeAll(c.stdin)
		awaitExit(t, c)
	}
}

func TestAFailedWriteEndsAChild(t *testing.T) {
	c := running("for (;;) console.log()")
	closeAll(c.stdout)
	awaitExit(t, c)
}

func TestAKilledParentTakesItsChildren(t *testing.T) {
	// The orphans then come to this process, which can wait for them.
	must(0, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	defer func() { must(0, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)) }()
	parent := must(startImpostor("parent"))
	frames := wire.NewReader(parent.stdout, 0)
	orphans := []int{int(must(frames.Read()).N), int(must(frames.Read()).N)}
	must(0, parent.process.Kill())
	awaitExit(t, parent)

	for _, pid := range orphans {
		orphan := must(os.FindProcess(pid))
		overdue := time.AfterFunc(20*time.Second, func() { _ = orphan.Kill() })
		must(orphan.Wait())
		if !overdue.Stop() {
			t.Errorf("process %d outlived its parent", pid)
		}
	}
}

func TestOnlyKeepWarmKeepsASpare(t *testing.T) {
	box, started := watched()
	must(box.Run(t.Context(), sandbox.Program{}))
	<-started
	assertNoChildren(t)

	release, releaseSecond := keepWarm(t, box), keepWarm(t, box)
	spare := <-started
	// A run that comes before the spare is on offer starts a child of its own.
	for used := false; !used; {
		must(box.Run(t.Context(), sandbox.Program{}))
		select {
		case <-spare.exited:
			used = true
		case <-time.After(20 * time.Millisecond):
		}
	}
	release()
	releaseSecond()
	assertNoChildren(t)
}

func TestADeadSpareIsNotUsed(t *testing.T) {
	box, started := watched()
	defer keepWarm(t, box)()
	must(0, (<-started).process.Kill())
	<-started // Its replacement.
	if result := must(box.Run(t.Context(), sandbox.Program{Limits: unhurried})); result.Fault != nil {
		t.Errorf("fault = %+v", result.Fault)
	}
}

func TestManyRunsLeaveNothingBehind(t *testing.T) {
	descriptors := func() int { return len(must(os.ReadDir("/proc/self/fd"))) }
	box := New(Options{AtOnce: 4, QueueWait: time.Minute})
	must(box.Run(t.Context(), sandbox.Program{})) // The first run opens the runtime's poller.
	before := descriptors()

	release := keepWarm(t, box)
	var runs sync.WaitGroup
	for range 8 {
		for code, limits := range map[string]sandbox.Limits{
			"tools.echo(1)":       unhurried,
			"tools.echo(); ]":     unhurried,
			"new Uint8Array(1e9)": unhurried,
			"for (;;);":           {Time: time.Minute, Compute: 10 * time.Millisecond},
		} {
			runs.Go(func() {
				p := sandbox.Program{Code: code, Limits: limits, Tools: sandboxtest.Tools{"echo": sandboxtest.Echo}}
				result := must(box.Run(t.Context(), p))
				if fault := result.Fault; (fault == nil) != (code == "tools.echo(1)") || fault != nil && fault.Kind == sandbox.Host {
					t.Errorf("%s: fault = %+v", code, fault)
				}
			})
		}
	}
	runs.Wait()
	release()
	assertNoChildren(t)
	if after := descriptors(); after != before {
		t.Errorf("descriptors went from %d to %d", before, after)
	}
}
