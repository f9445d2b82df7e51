package ledger

import (
	"context"
	"fmt"

	"github.com/ratstack/ratstack/sandbox"
)

// A Reply is a tool's answer to one call.
type Reply struct {
	Call int    // Calls are numbered from 0, in the order of [Ledger.Call].
	JSON []byte // The output, or the failure object.
	OK   bool

	panicked error
}

type request struct {
	call  int
	input []byte
}

// Call records a call and makes it as soon as fewer than Limits.CallsAtOnce are in flight.
// It does not block. A fault ends the run.
func (l *Ledger) Call(name string, input []byte) *sandbox.Fault {
	if len(l.calls) == l.limits.Calls {
		return l.tooManyCalls()
	}
	// One byte too many is enough for the tool to refuse it.
	if len(input) > l.limits.InputBytes {
		input = input[:l.limits.InputBytes+1]
	}
	// Waiting inputs are the program's memory, though the host holds them.
	l.queuedBytes += len(input)
	if l.queuedBytes > l.limits.MemoryBytes {
		return l.OutOfMemory()
	}
	l.queue = append(l.queue, request{call: len(l.calls), input: input})
	l.calls = append(l.calls, sandbox.Call{Name: clip(name, NameBytes)})
	l.startQueued()
	return nil
}

// Pending reports whether a reply is still to come.
func (l *Ledger) Pending() bool { return l.running > 0 }

// Replies yields each call's reply. Pass every one to [Ledger.Settle].
func (l *Ledger) Replies() <-chan Reply { return l.replies }

// Settle records a reply and lets the next call start. A fault ends the run.
func (l *Ledger) Settle(reply Reply) *sandbox.Fault {
	if reply.panicked != nil {
		return Broken(reply.panicked)
	}
	l.record(reply)
	if len(reply.JSON) > l.limits.MemoryBytes {
		return l.OutOfMemory()
	}
	l.running--
	l.startQueued()
	return nil
}

func (l *Ledger) record(reply Reply) {
	l.calls[reply.Call].OK = reply.OK
	if !reply.OK {
		l.failures.add(reply.Call, reply.JSON)
	}
}

func (l *Ledger) startQueued() {
	for len(l.queue) > 0 && l.running < l.limits.CallsAtOnce && l.ctx.Err() == nil {
		next := l.queue[0]
		l.queue[0], l.queue = request{}, l.queue[1:]
		l.queuedBytes -= len(next.input)
		l.running++
		go l.answer(l.calls[next.call].Name, next)
	}
}

func (l *Ledger) answer(name string, r request) {
	reply := Reply{Call: r.call}
	defer func() {
		// On a goroutine of ours, a panic would end the whole server.
		if p := recover(); p != nil {
			reply.panicked = fmt.Errorf("tool %q panicked: %v", name, p)
		}
		l.replies <- reply
	}()
	reply.JSON, reply.OK = l.tools.Call(l.ctx, name, r.input)
}

// noTools stands in for a nil [sandbox.Tools].
type noTools struct{}

func (noTools) Names() []string { return nil }

func (noTools) Call(context.Context, string, []byte) ([]byte, bool) {
	return []byte(`{"tag":"UnknownCapability","code":"not_found","message":"This program has no tools."}`), false
}
