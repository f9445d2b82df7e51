//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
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
	if reasons := g.vm.Unhandled(); len(reasons) > 0 {
		return engine.Thrown{Value: reasons[0]}
	}
	g.finish(wire.Frame{Kind: wire.Stuck})
	return nil
}
