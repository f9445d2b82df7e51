package ledger_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/ratstack/ratstack/sandbox"
	"github.com/ratstack/ratstack/sandbox/ledger"
	"github.com/ratstack/ratstack/sandbox/sandboxtest"
)

func TestAFinishedCallIsOKEvenIfTheProgramNeverHeard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		book := ledger.Open(t.Context(), sandbox.Program{
			Tools:  sandboxtest.Tools{"echo": sandboxtest.Echo},
			Limits: sandbox.Limits{CallsAtOnce: 1},
		})
		book.Call("echo", []byte("1"))
		book.Call("echo", []byte("2")) // It never gets its turn.
		synctest.Wait()
		want := []sandbox.Call{{Name: "echo", OK: true}, {Name: "echo"}}
		if got := book.Return([]byte("null")).Calls; !slices.Equal(got, want) {
			t.Errorf("calls = %v, want %v", got, want)
		}
	})
}

func TestAPanickingToolIsAHostFault(t *testing.T) {
	tools := sandboxtest.Tools{"bad": func(context.Context, []byte) ([]byte, bool) { panic("secret") }}
	book := ledger.Open(t.Context(), sandbox.Program{Tools: tools})
	book.Call("bad", nil)
	fault := book.Fail(book.Settle(<-book.Replies())).Fault
	if fault.Kind != sandbox.Host || strings.Contains(fault.Message, "secret") || !strings.Contains(fault.Cause.Error(), "secret") {
		t.Errorf("fault = %+v", fault)
	}
}

func TestAProgramWithoutToolsGetsFailures(t *testing.T) {
	book := ledger.Open(t.Context(), sandbox.Program{})
	book.Call("any", nil)
	book.Settle(<-book.Replies())
	if fault := book.Uncaught(0, 1); fault.Kind != sandbox.Tool || len(book.Names()) != 0 {
		t.Errorf("fault = %+v, names = %v", fault, book.Names())
	}
}

func TestLogs(t *testing.T) {
	const marker = "[logs cut at 4 bytes]"
	for name, c := range map[string]struct{ lines, want []string }{
		"exactly full":      {[]string{"ab", "cd"}, []string{"ab", "cd"}},
		"a line too many":   {[]string{"abcd", "e", "f"}, []string{"abcd", marker}},
		"cut inside a rune": {[]string{"abcé"}, []string{"abc", marker}},
		"empty lines count": {make([]string, 9), []string{"", "", "", "", marker}},
	} {
		book := ledger.Open(t.Context(), sandbox.Program{Limits: sandbox.Limits{LogBytes: 4}})
		for _, line := range c.lines {
			book.Log(line)
		}
		if got := book.Return([]byte("1")).Logs; !slices.Equal(got, c.want) {
			t.Errorf("%s: logs = %q, want %q", name, got, c.want)
		}
	}
}
