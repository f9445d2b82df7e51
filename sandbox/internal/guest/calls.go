//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"fmt"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
	"github.com/ratstack/ratstack/sandbox/internal/wire"
)

// A call holds what settles the promise of one tool call.
type call struct {
	resolve, reject engine.Value
	// failure is the Error to reject with, made where the program called.
	failure engine.Value
	settled bool
}

func (c call) awaited() bool { return !c.settled && c.resolve.Awaited() }

func (c call) ignored() bool { return !c.settled && !c.resolve.Awaited() }

// A failure ties an Error to the call that it came from, by identity, which no program can forge.
type failure struct {
	call  int64
	value engine.Value
}

// callTool is host.call(name, input, resolve, reject, error).
func (g *guest) callTool(args []engine.Value) (engine.Value, error) {
	name := clip(args[0].String())
	input, err := engine.Encoding{Root: "input", Limit: int(g.budget.Input)}.Encode(args[1])
	if err != nil {
		return engine.Value{}, fmt.Errorf("tools.%s: %w", name, err)
	}
	g.calls = append(g.calls, call{resolve: args[2].Keep(), reject: args[3].Keep(), failure: args[4].Keep()})
	g.send(wire.Frame{Kind: wire.Call, Text: name, Data: input})
	return g.vm.Undefined(), nil
}

// settle hands a tool's reply to the program.
func (g *guest) settle(reply wire.Frame) error {
	value, err := g.vm.Decode(reply.Data)
	if err != nil {
		die(fmt.Errorf("the reply to call %d is not JSON: %w", reply.N, err))
	}
	g.calls[reply.N].settled = true
	c := g.calls[reply.N]
	// The resolving functions hold the promise, and so the reply.
	defer c.resolve.Free()
	defer c.reject.Free()
	defer value.Free()

	if reply.Kind == wire.Output {
		c.failure.Free()
		_, err = c.resolve.Call(value)
		return err
	}
	for _, name := range []string{"tag", "code", "message", "data"} {
		c.failure.Define(name, value.Get(name))
	}
	g.failures = append(g.failures, failure{call: reply.N, value: c.failure})
	_, err = c.reject.Call(c.failure)
	return err
}
