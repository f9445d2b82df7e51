// Package sandbox is the port through which code mode runs a program that nobody trusts.
package sandbox

import (
	"context"
	"errors"
	"time"
)

// A Sandbox runs JavaScript or TypeScript that can reach nothing but its tools.
type Sandbox interface {
	// Run runs one program to its end. A program that fails is a [Result] with a Fault.
	// The error is [ErrBusy], or the context's when that ended first.
	Run(ctx context.Context, p Program) (Result, error)
}

// A Warmer is a [Sandbox] that answers sooner if it may prepare between runs.
type Warmer interface {
	// KeepWarm keeps a spare ready until ctx ends, and releases it before it returns.
	KeepWarm(ctx context.Context)
}

// ErrBusy means that every sandbox is taken and the queue is full or too slow.
var ErrBusy = errors.New("every sandbox is busy")

// A Program is code together with all that it may reach.
type Program struct {
	Code   string
	Tools  Tools
	Limits Limits
}

// Tools is what a program sees as `tools`.
//
// In the JSON that crosses it, an integer literal past 2^53 is a BigInt.
// Any other number of that size has a fraction or an exponent.
type Tools interface {
	// Names lists the tools for Object.keys. It can be long, so it is asked for only when needed.
	Names() []string
	// Call answers tools[name](input), for any name, with the output or the failure object.
	Call(ctx context.Context, name string, input []byte) (reply []byte, ok bool)
}

// Limits bound one run. A zero field takes the default in its comment.
type Limits struct {
	Time        time.Duration // The whole run: 10 s.
	Compute     time.Duration // Computing since the start, a tool's reply or a timer: 1 s.
	MemoryBytes int           // 128 MiB.
	Calls       int           // 1,000.
	CallsAtOnce int           // 8.
	InputBytes  int           // One call's input: 8 MiB.
	ResultBytes int           // 1 MiB.
	LogBytes    int           // 64 KiB.
}

// A Result is what a program returned, or why it did not, and what it did on the way.
type Result struct {
	Value []byte // JSON; nil with a Fault.
	Fault *Fault
	Logs  []string
	Calls []Call
}

// A Call records one use of a tool.
type Call struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
}

// A Fault says why a program gave no result, in words that help a model repair it.
type Fault struct {
	Kind    Kind
	Message string
	Line    int    // In the code as sent; 0 when unknown.
	Failure []byte // With kind Tool, the failure object as [Tools] gave it, or abridged if large.
	Cause   error  // With kind Host, the reason: for the log, never for the caller.
}

// A Kind sorts faults by what would repair them.
type Kind string

// The kinds of fault.
const (
	Syntax  Kind = "syntax"  // It does not parse.
	Threw   Kind = "threw"   // It threw, overflowed its stack, or returned what JSON cannot hold.
	Tool    Kind = "tool"    // A tool's failure went uncaught.
	Timeout Kind = "timeout" // It passed Limits.Time or Limits.Compute.
	Memory  Kind = "memory"  // It passed Limits.MemoryBytes.
	Limit   Kind = "limit"   // It made too many calls, or returned too much.
	Stuck   Kind = "stuck"   // It waits on a promise that nothing can settle.
	Host    Kind = "host"    // The sandbox itself failed.
)

// Enum lists every kind.
func (Kind) Enum() []Kind { return []Kind{Syntax, Threw, Tool, Timeout, Memory, Limit, Stuck, Host} }
