//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	_ "embed"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
	"github.com/ratstack/ratstack/sandbox/internal/wire"
)

var (
	//go:embed prelude.js
	prelude string
	//go:embed locale.js
	locale string
)

// prepare does all that can be done before the program is known.
func (g *guest) prepare() (err error) {
	if g.vm, err = engine.New(func() { g.finish(wire.Frame{Kind: wire.Exhausted}) }); err != nil {
		return err
	}
	install, err := g.vm.Eval("prelude", prelude)
	if err != nil {
		return err
	}
	if _, err := install.Call(g.natives()); err != nil {
		return err
	}
	return g.rehearse()
}

// natives returns the object that the prelude calls host. A program cannot reach it.
func (g *guest) natives() engine.Value {
	host := g.vm.Object()
	host.Define("call", g.vm.Function(5, g.callTool))
	host.Define("names", g.vm.Function(0, g.listNames))
	host.Define("log", g.vm.Function(2, g.logValues))
	host.Define("setTimer", g.vm.Function(2, g.setTimer))
	host.Define("clearTimer", g.vm.Function(1, g.clearTimer))
	host.Define("locale", g.vm.Function(0, g.loadLocale))
	host.Define("collate", g.vm.Function(4, g.collate))
	return host
}

// rehearsal has the parts of a typical program. Its return makes it a function, so it leaves nothing global.
const rehearsal = `let sum = 0;
for (let i = 0; i < 1; i++) sum += (await tools.a({"text": "a", "list": [{"n": 10, "x": 1.5}, {"on": true}]})).list[0];
return {sum: [sum, ` + "`${sum}`" + `]}`

// rehearse takes the page faults of a typical run while nobody is waiting, with no host behind its call.
func (g *guest) rehearse() error {
	g.out, g.budget = io.Discard, wire.Budget{Input: math.MaxInt32, Result: math.MaxInt32}
	g.inbox <- wire.Frame{Kind: wire.Output, Data: []byte(`{"list": [1, "a", null]}`)}
	if last := g.run(rehearsal); last.Kind != wire.Returned {
		return fmt.Errorf("the rehearsal failed: %s", last.Text)
	}
	g.out, g.calls = os.Stdout, g.calls[:0]
	return nil
}

func (g *guest) listNames([]engine.Value) (engine.Value, error) {
	return g.vm.Decode(g.ask(wire.Frame{Kind: wire.ListNames}).Data)
}

func (g *guest) loadLocale([]engine.Value) (engine.Value, error) { return g.vm.Eval("locale", locale) }

func (g *guest) collate(args []engine.Value) (engine.Value, error) {
	order, unknown := collate(args[0].String(), args[1].String(), int(args[2].Float()), args[3].Float() == 1)
	if unknown != "" {
		return g.vm.String(unknown), nil
	}
	return g.vm.Number(float64(order)), nil
}
