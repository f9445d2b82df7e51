//go:build amd64 || arm64

package quickjs

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"go.uber.org/goleak"
	"golang.org/x/sys/unix"

	"github.com/ratstack/ratstack/sandbox"
	"github.com/ratstack/ratstack/sandbox/internal/wire"
	"github.com/ratstack/ratstack/sandbox/sandboxtest"
)

// The test binary, run again under this name, plays the role in its argument.
const impostorName = "sandbox-impostor"

func TestMain(m *testing.M) {
	if os.Args[0] == impostorName {
		roles()[os.Args[1]]()
		syscall.Exit(0)
	}
	goleak.VerifyTestMain(m)
}

func startImpostor(role string) (*child, error) { return spawn("/proc/self/exe", impostorName, role) }

// playing returns a sandbox whose children play a role.
func playing(role string) *Sandbox {
	box := New(Options{})
	box.start = func() (*child, error) { return startImpostor(role) }
	return box
}

func say(frames ...wire.Frame) {
	for _, frame := range frames {
		_ = wire.Write(os.Stdout, frame)
	}
}

// afterStart behaves until it has the program, then lies, then waits to be ended.
func afterStart(lie func()) func() {
	return func() {
		say(wire.Frame{Kind: wire.Ready})
		_, _ = wire.NewReader(os.Stdin, math.MaxUint32).Read()
		lie()
		time.Sleep(time.Hour)
	}
}

func saying(frames ...wire.Frame) func() { return afterStart(func() { say(frames...) }) }

func forever(f func()) func() {
	return afterStart(func() {
		for {
			f()
		}
	})
}

func roles() map[string]func() {
	call := wire.Frame{Kind: wire.Call, Text: "big"}
	return map[string]func(){
		"a result before it is ready": func() { say(wire.Frame{Kind: wire.Returned, Data: []byte("1")}) },
		"never ready":                 func() { time.Sleep(time.Hour) },
		"a crash":                     afterStart(func() { panic("secret") }),
		"an unknown frame":            saying(wire.Frame{Kind: 200}),
		"a result that is not JSON":   saying(wire.Frame{Kind: wire.Returned, Data: []byte("{")}),
		"a result over the limit":     saying(wire.Frame{Kind: wire.Returned, Data: make([]byte, 1<<20+1)}),
		"a failure that never was":    saying(wire.Frame{Kind: wire.Uncaught, N: -7}),
		"a failure of a good call":    saying(call, wire.Frame{Kind: wire.Uncaught}),
		"talk while waiting":          saying(wire.Frame{Kind: wire.Wait, N: int64(time.Hour)}, call),
		"a deaf ear":                  saying(call, wire.Frame{Kind: wire.Wait, N: wire.Forever}),
		"a long message":              saying(wire.Frame{Kind: wire.Threw, Text: strings.Repeat("\xff.", 1<<18), Line: 99}),
		"a frame of 8 GiB":            afterStart(func() { fmt.Print(strings.Repeat("\xff", 22)) }),
		"endless calls":               forever(func() { say(call) }),
		"endless logs":                forever(func() { say(wire.Frame{Kind: wire.Log}) }),
		"endless noise":               forever(func() { fmt.Print(strings.Repeat(".", 4096)) }),
		"the runtime out of memory":   afterStart(func() { panic("runtime: out of memory") }),

		"stubborn":     stubborn,
		"parent":       parent,
		"unconfinable": unconfinable,
	}
}

// stubborn heeds neither SIGTERM nor the end of its input.
func stubborn() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM)
	say(wire.Frame{Kind: wire.Ready})
	time.Sleep(time.Hour)
}

// parent starts a spinning child and a stubborn one, and reports their pids.
func parent() {
	c, _ := startImpostor("stubborn")
	_, _ = wire.NewReader(c.stdout, 0).Read()
	say(wire.Frame{Kind: wire.Log, N: int64(c.process.Pid)})

	box, started := watched()
	tools := sandboxtest.Tools{"report": func(context.Context, []byte) ([]byte, bool) {
		say(wire.Frame{Kind: wire.Log, N: int64((<-started).process.Pid)})
		return nil, true
	}}
	_, _ = box.Run(context.Background(), sandbox.Program{Code: "tools.report(); for (;;);", Tools: tools, Limits: unhurried})
}

// unconfinable becomes a real child on a system that refuses seccomp, as some containers do.
func unconfinable() {
	runtime.LockOSThread()
	rules := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_SECCOMP, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(rules)), Filter: &rules[0]}
	_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	_, _, _ = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
	panic(unix.Exec("/proc/self/exe", []string{wire.ChildName}, nil))
}

func TestALyingChild(t *testing.T) {
	tools := sandboxtest.Tools{"big": func(context.Context, []byte) ([]byte, bool) { return make([]byte, 1<<20), true }}
	hurried := sandbox.Limits{Time: 300 * time.Millisecond}
	for role, want := range map[string]struct {
		kind   sandbox.Kind
		limits sandbox.Limits
	}{
		"a result before it is ready": {sandbox.Host, unhurried},
		"never ready":                 {sandbox.Timeout, hurried},
		"a crash":                     {sandbox.Host, unhurried},
		"an unknown frame":            {sandbox.Host, unhurried},
		"a result that is not JSON":   {sandbox.Host, unhurried},
		"a result over the limit":     {sandbox.Limit, unhurried},
		"a failure that never was":    {sandbox.Host, unhurried},
		"a failure of a good call":    {sandbox.Host, unhurried},
		"talk while waiting":          {sandbox.Host, unhurried},
		"a deaf ear":                  {sandbox.Timeout, hurried},
		"a long message":              {sandbox.Threw, unhurried},
		"a frame of 8 GiB":            {sandbox.Host, unhurried},
		"endless calls":               {sandbox.Limit, unhurried},
		"endless logs":                {sandbox.Timeout, hurried},
		"endless noise":               {sandbox.Host, unhurried},
		"the runtime out of memory":   {sandbox.Memory, unhurried},
	} {
		t.Run(role, func(t *testing.T) {
			result, err := playing(role).Run(t.Context(), sandbox.Program{Code: "1", Tools: tools, Limits: want.limits})
			fault := result.Fault
			if err != nil || fault == nil || fault.Kind != want.kind {
				t.Fatalf("fault = %+v, error = %v, want %s", fault, err, want.kind)
			}
			if len(fault.Message) > 4<<10 || strings.Contains(fault.Message, "secret") || strings.Contains(fault.Message, "\xff") || fault.Line > 1 {
				t.Errorf("line %d, message %.200q", fault.Line, fault.Message)
			}
			if len(result.Calls) > 1000 || len(result.Logs) > 64<<10+1 {
				t.Errorf("%d calls, %d logs", len(result.Calls), len(result.Logs))
			}
		})
	}
}

func TestWithoutConfinementNothingRuns(t *testing.T) {
	result, err := playing("unconfinable").Run(t.Context(), sandbox.Program{Code: "console.log(1)", Limits: unhurried})
	if err != nil || result.Fault == nil || len(result.Logs) > 0 {
		t.Fatalf("result = %+v, error = %v", result, err)
	}
	if fault := result.Fault; fault.Kind != sandbox.Host || !strings.Contains(fault.Cause.Error(), "cannot confine") {
		t.Errorf("fault = %+v", fault)
	}
}

func TestAChildThatCannotStartFreesItsPlace(t *testing.T) {
	box := New(Options{AtOnce: 1, QueueWait: time.Millisecond})
	box.start = func() (*child, error) { return spawn(t.TempDir()) }
	for range 2 {
		if result, err := box.Run(t.Context(), sandbox.Program{}); err != nil || result.Fault.Kind != sandbox.Host {
			t.Errorf("result = %+v, error = %v", result, err)
		}
	}
}
