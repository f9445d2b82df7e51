//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"slices"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
	"github.com/ratstack/ratstack/sandbox/internal/wire"
)

// await runs the event loop until v has settled. Any value but a promise already has.
func (g *guest) await(v engine.Value) (engine.Value, error) {
	for {
		if err := g.vm.RunJobs(); err != nil {
			return v, err
		}
		if err := g.checkTimerCallbacks(); err != nil {
			return v, err
		}
		if !v.Pending() {
			return v.Settled()
		}
		if err := g.nextEvent(); err != nil {
			return v, err
		}
	}
}

// drain runs the event loop while it can still resume some code. A call that nothing awaits does not hold it.
func (g *guest) drain() error {
	for {
		if _, err := g.await(g.vm.Undefined()); err != nil {
			return err
		}
		if !g.timers.dueBefore(g.deadline) && !slices.ContainsFunc(g.calls, call.awaited) {
			return nil
		}
		if err := g.nextEvent(); err != nil {
			return err
		}
	}
}

// nextEvent waits for the host, which keeps the clock, to resume the program.
func (g *guest) nextEvent() error {
	switch event := g.ask(wire.Frame{Kind: wire.Wait, N: g.timers.untilNext()}); event.Kind {
	case wire.Wake:
		return g.fireTimer()
	case wire.Never:
		return g.stuck()
	default:
		return g.settle(event)
	}
}

// stuck blames a rejection that nobody handled, as in new Promise(async resolve => { throw e }).
func (g *guest) stuck() error {
	if err := g.firstUnhandled(); err != nil {
		return err
	}
	g.finish(wire.Frame{Kind: wire.Stuck})
	return nil
}

func (g *guest) firstUnhandled() error {
	if reasons := g.vm.Unhandled(); len(reasons) > 0 {
		return engine.Thrown{Value: reasons[0]}
	}
	return nil
}
