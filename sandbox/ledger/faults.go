package ledger

import (
	"fmt"

	"github.com/ratstack/ratstack/sandbox"
)

// Uncaught is the fault of a program that let the failure of the given call escape.
// The failure comes from the ledger's own record, so a program cannot forge one.
func (l *Ledger) Uncaught(call, line int) *sandbox.Fault {
	failure, failed := l.failures.byCall[call]
	if !failed {
		return Broken(fmt.Errorf("call %d is said to have failed, and has not", call))
	}
	message := "tools." + l.calls[call].Name + " failed"
	if said := summarize(failure); said.Message != "" {
		message += ": " + said.Message
	}
	return &sandbox.Fault{Kind: sandbox.Tool, Message: message, Line: line, Failure: failure}
}

// OutOfTime is the fault of a program that passed Limits.Time.
func (l *Ledger) OutOfTime() *sandbox.Fault {
	return fault(sandbox.Timeout,
		"The program ran for more than %v. Do less in one run, or make calls side by side with Promise.all.", l.limits.Time)
}

// OutOfCompute is the fault of a program that passed Limits.Compute.
func (l *Ledger) OutOfCompute() *sandbox.Fault {
	return fault(sandbox.Timeout,
		"The program computed for more than %v without waiting for a tool or a timer. Look for an endless loop.", l.limits.Compute)
}

// OutOfMemory is the fault of a program that passed Limits.MemoryBytes.
func (l *Ledger) OutOfMemory() *sandbox.Fault {
	return fault(sandbox.Memory,
		"The program needed more than %s of memory. Work on less data at a time.", size(l.limits.MemoryBytes))
}

// Stuck is the fault of a program that waits with no call in flight and no timer set.
func Stuck() *sandbox.Fault {
	return fault(sandbox.Stuck, "The program waits on a promise that nothing can settle: no tool call or timer is pending.")
}

// Broken is the fault of a sandbox that failed. The cause stays out of the message.
func Broken(cause error) *sandbox.Fault {
	return &sandbox.Fault{Kind: sandbox.Host, Message: "The sandbox failed. The reason is in the server's log.", Cause: cause}
}

func (l *Ledger) tooManyCalls() *sandbox.Fault {
	return fault(sandbox.Limit, "The program made more than %d tool calls. Spread the work over several runs.", l.limits.Calls)
}

func (l *Ledger) resultTooLarge() *sandbox.Fault {
	return fault(sandbox.Limit,
		"The result is larger than %s. Filter or summarize it before returning it.", size(l.limits.ResultBytes))
}

func fault(kind sandbox.Kind, format string, args ...any) *sandbox.Fault {
	return &sandbox.Fault{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func size(bytes int) string {
	switch {
	case bytes%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", bytes>>20)
	case bytes%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
