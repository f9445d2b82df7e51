// Package ledger keeps the host's record of one run, for any sandbox adapter.
//
// An adapter reports what the program says it does. The ledger believes none of it: it makes the
// tool calls, enforces the limits on calls, logs and the result, and writes the [sandbox.Result].
package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/sandbox"
)

// Longer text from a program is cut to these sizes.
const (
	NameBytes    = 256
	MessageBytes = 4 << 10
)

// A Ledger records one run. It is not safe for concurrent use.
// End it with [Ledger.Return] or [Ledger.Fail], which cancel the calls still in flight.
type Ledger struct {
	ctx    context.Context
	cancel context.CancelFunc
	tools  sandbox.Tools
	limits sandbox.Limits
	lines  int

	calls       []sandbox.Call
	failures    failures
	replies     chan Reply
	running     int
	queue       []request
	queuedBytes int

	logs     []string
	logBytes int
}

// Open starts the record of p. The context of every tool call derives from ctx.
func Open(ctx context.Context, p sandbox.Program) *Ledger {
	limits := p.Limits.WithDefaults()
	ctx, cancel := context.WithCancel(ctx)
	l := &Ledger{
		ctx:      ctx,
		cancel:   cancel,
		tools:    p.Tools,
		limits:   limits,
		lines:    strings.Count(strings.TrimRight(p.Code, "\r\n"), "\n") + 1,
		failures: failures{byCall: map[int][]byte{}, limit: limits.ResultBytes},
		// With room for every call in flight, one that outlives the run never blocks.
		replies: make(chan Reply, min(limits.CallsAtOnce, limits.Calls)),
	}
	if l.tools == nil {
		l.tools = noTools{}
	}
	return l
}

// Limits returns the program's limits with their defaults.
func (l *Ledger) Limits() sandbox.Limits { return l.limits }

// Names lists the program's tools.
func (l *Ledger) Names() []string { return l.tools.Names() }

// Log records a line. Past Limits.LogBytes it leaves one marker and drops the rest.
func (l *Ledger) Log(line string) {
	room := l.limits.LogBytes - l.logBytes
	if room < 0 {
		return
	}
	l.logBytes += max(len(line), 1)
	if room > 0 {
		l.logs = append(l.logs, clip(line, room))
	}
	if l.logBytes > l.limits.LogBytes {
		l.logs = append(l.logs, fmt.Sprintf("[logs cut at %s]", size(l.limits.LogBytes)))
	}
}

// Return ends the run with the JSON that the program returned.
func (l *Ledger) Return(value []byte) sandbox.Result {
	switch {
	case len(value) > l.limits.ResultBytes:
		return l.Fail(l.resultTooLarge())
	case !jsontext.Value(value).IsValid():
		return l.Fail(Broken(fmt.Errorf("the result is not JSON: %.80q", value)))
	}
	return l.close(sandbox.Result{Value: value})
}

// Fail ends the run with a fault.
func (l *Ledger) Fail(fault *sandbox.Fault) sandbox.Result {
	fault.Message = clip(fault.Message, MessageBytes)
	fault.Line = min(max(fault.Line, 0), l.lines)
	return l.close(sandbox.Result{Fault: fault})
}

func (l *Ledger) close(result sandbox.Result) sandbox.Result {
	// A call that has finished had its effect, even if the program never heard of it.
	for len(l.replies) > 0 {
		l.record(<-l.replies)
	}
	l.cancel()
	result.Logs, result.Calls = l.logs, slices.Clone(l.calls)
	return result
}

// clip makes text valid UTF-8 of at most n bytes.
func clip(text string, n int) string {
	return strings.ToValidUTF8(text[:min(len(text), n)], "")
}
