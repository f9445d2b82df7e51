// Package sandboxtest is the behaviour suite that every [sandbox.Sandbox] must pass.
package sandboxtest

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ratstack/ratstack/sandbox"
)

// Run tests box, one program at a time.
func Run(t *testing.T, box sandbox.Sandbox) {
	t.Helper()
	for _, group := range []struct {
		name  string
		cases []example
	}{
		{"forms", forms()},
		{"main", mains()},
		{"unfinished work", unfinishedWork()},
		{"last statement", lastStatements()},
		{"advice", advice()},
		{"TypeScript", typeScript()},
		{"faults", faults()},
		{"limits", limits()},
		{"tools", toolUse()},
		{"values", values()},
		{"globals", globals()},
	} {
		t.Run(group.name, func(t *testing.T) {
			for _, e := range group.cases {
				t.Run(e.name, func(t *testing.T) { e.check(t, box) })
			}
		})
	}
	t.Run("calls", func(t *testing.T) { testCalls(t, box) })
}

// An example is a program and what must come of it.
type example struct {
	name   string
	code   string
	limits sandbox.Limits

	value   string // Exact JSON, if there is no fault.
	kind    sandbox.Kind
	line    int    // Unchecked if 0; noLine for none.
	message string // Part of the fault's message.
	failure string
	logs    []string       // Unchecked if nil.
	warning string         // Part of the only warn: log, which must be absent if this is empty. Unchecked if logs is set.
	calls   []sandbox.Call // Unchecked if nil.
}

const noLine = -1

// patient lifts the time limits that a test does not set, so that a slow machine cannot fail it.
func patient(l sandbox.Limits) sandbox.Limits {
	if l.Time == 0 {
		l.Time = 2 * time.Minute
	}
	if l.Compute == 0 {
		l.Compute = time.Minute
	}
	return l
}

func run(t *testing.T, box sandbox.Sandbox, p sandbox.Program) sandbox.Result {
	t.Helper()
	p.Limits = patient(p.Limits)
	result, err := box.Run(t.Context(), p)
	if err != nil {
		t.Fatalf("Run: %v", err)
	}
	return result
}

func (e example) check(t *testing.T, box sandbox.Sandbox) {
	t.Helper()
	e.compare(t, run(t, box, sandbox.Program{Code: e.code, Tools: fixtures(), Limits: e.limits}))
}

func (e example) compare(t *testing.T, got sandbox.Result) {
	t.Helper()
	if string(got.Value) != e.value {
		t.Errorf("value = %.300s, want %.300s", got.Value, e.value)
	}
	if e.logs != nil && !slices.Equal(got.Logs, e.logs) {
		t.Errorf("logs = %.300q, want %.300q", got.Logs, e.logs)
	}
	warnings := slices.DeleteFunc(slices.Clone(got.Logs), func(line string) bool { return !strings.HasPrefix(line, "warn: ") })
	if e.logs == nil && (len(warnings) != min(len(e.warning), 1) || !strings.Contains(strings.Join(warnings, ""), e.warning)) {
		t.Errorf("warnings = %.300q, want %q", warnings, e.warning)
	}
	if e.calls != nil && !slices.Equal(got.Calls, e.calls) {
		t.Errorf("calls = %v, want %v", got.Calls, e.calls)
	}
	var fault sandbox.Fault
	if got.Fault != nil {
		fault = *got.Fault
	}
	if fault.Kind != e.kind || e.line != 0 && fault.Line != max(e.line, 0) || !strings.Contains(fault.Message, e.message) {
		t.Errorf("fault = %q at line %d: %s (%v)\nwant %q at line %d: %s",
			fault.Kind, fault.Line, fault.Message, fault.Cause, e.kind, e.line, e.message)
	}
	if string(fault.Failure) != e.failure {
		t.Errorf("failure = %s, want %s", fault.Failure, e.failure)
	}
}
