package ratstack_test

import (
	"context"
	"strings"
	"testing"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/testapp"
	"github.com/ratstack/ratstack/ratstacktest"
	"github.com/ratstack/ratstack/surface/codemode"
	"github.com/ratstack/ratstack/surface/mcp"
	"github.com/ratstack/ratstack/surface/rest"
	"github.com/ratstack/ratstack/surface/rpc"
)

type row = ratstacktest.Case

func wholeShop() ratstack.App {
	return testapp.New(rest.Cartridge{}, mcp.Cartridge{}, rpc.Cartridge{}, codemode.Cartridge{})
}

// basket is a valid input with more members.
func basket(more string) string {
	return `{"buyer":"ann","shipTo":{"city":"Ulm"},"lines":[{"item":"tea"}]` + more + `}`
}

// bought is what basket gives, with the members that may differ.
func bought(rest string) string {
	return `{"buyer":"ann","shipTo":{"city":"Ulm","country":"DE"},"lines":[{"item":"tea","count":1}],"speed":"slow",` + rest + `}`
}

func tree(depth int) string {
	return strings.Repeat(`{"name":"a","kids":[`, depth) + `{"name":"a"}` + strings.Repeat("]}", depth)
}

var notInAProgram = []ratstacktest.Way{ratstacktest.Program}

func TestEverySurfaceReadsInputAlike(t *testing.T) {
	const buy = "buyBasket"
	app := ratstacktest.Start(t, wholeShop())
	if ways := app.Ways(buy); len(ways) != 6 {
		t.Fatalf("only %v are tested", ways)
	}
	const oddities = `{"any":[9007199254740993,{"__proto__":null}],"raw":{"n":-18446744073709551617},"float":1e20,` +
		`"wait":"1m30s","bytes":"aGk=","byId":{"-1":"a"},"patch":null}`
	const awkward = `{"text":"</script>\"\\\u2028\u0000\u001b\u009b\u202eé🐀"}`
	app.Run(t,
		row{Title: "defaults at any depth", Capability: buy, Input: basket(""), Output: bought(`"wrap":true,"orderRef":0`)},
		row{Title: "an explicit false", Capability: buy, Input: basket(`,"wrap":false`), Output: bought(`"wrap":false,"orderRef":0`)},
		row{Title: "null as absent", Capability: buy, Input: basket(`,"wrap":null,"note":null`), Output: bought(`"wrap":true,"orderRef":0`)},
		row{Title: "past 2^53", Capability: buy, Input: basket(`,"orderRef":-9007199254740993`), Output: bought(`"wrap":true,"orderRef":-9007199254740993`)},
		row{Title: "2e3", Capability: buy, Input: basket(`,"orderRef":2e3`), Output: bought(`"wrap":true,"orderRef":2000`)},
		row{Title: "code points", Capability: buy, Input: basket(`,"note":"🐀🐀🐀"`), Output: bought(`"wrap":true,"orderRef":0,"note":"🐀🐀🐀"`)},
		row{Title: "awkward values", Capability: "reflect", Input: oddities, Output: oddities},
		row{Title: "awkward text", Capability: "echo", Input: awkward, Output: awkward},
		row{Title: "no input, and a nil list out", Capability: "listItems", Output: `[]`},
		row{Title: "null for the input", Capability: "listItems", Input: "null", Output: `[]`},
		row{Title: "recursion", Capability: "countNodes", Input: tree(50), Output: "51"},

		row{Title: "every problem at once", Capability: buy, Input: `{"buyer":"A","speed":"warp","lines":[{"item":"a","count":0.5},null]}`,
			Problems: []string{"/buyer", "/speed", "/shipTo", "/lines/0/count", "/lines/1"}},
		row{Title: "another letter case", Capability: buy, Input: basket(`,"Speed":"fast"`), Problems: []string{"/Speed"}},
		row{Title: "a duplicate key", Capability: buy, Input: basket(`,"buyer":"bob"`), Problems: []string{"/buyer"}},
		row{Title: "invalid UTF-8", Capability: "echo", Input: "{\"text\":\"\xff\"}", Problems: []string{"/text"}},
		row{Title: "past int64", Capability: buy, Input: basket(`,"orderRef":9223372036854775808`), Problems: []string{"/orderRef"}},
		row{Title: "an object as text", Capability: "echo", Input: `"{\"text\":\"a\"}"`, Problems: []string{""}},
		row{Title: "malformed JSON", Capability: "echo", Input: `{"text":`, Problems: []string{""},
			Skip: []ratstacktest.Way{ratstacktest.MCPStdio, ratstacktest.MCPHTTP}}, // There the whole message is malformed.
	)
}

func TestEverySurfaceHasTheSameLimits(t *testing.T) {
	text := func(size int) string { return `{"text":"` + strings.Repeat("x", size-len(`{"text":""}`)) + `"}` }
	ratstacktest.Run(t, wholeShop(),
		row{Title: "8 MiB", Capability: "echo", Input: text(8 << 20), Output: text(8 << 20), Skip: notInAProgram},
		row{Title: "a byte more", Capability: "echo", Input: text(8<<20 + 1), Failure: "TooLarge", Skip: notInAProgram},
		row{Title: "far more", Capability: "echo", Input: text(12 << 20), Failure: "TooLarge", Skip: notInAProgram},
		row{Title: "too deep", Capability: "countNodes", Input: tree(128), Failure: "TooLarge"},
		row{Title: "too deep for any parser", Capability: "countNodes", Input: tree(20_000), Failure: "TooLarge"},
	)

	small := wholeShop()
	small.Limits = capability.Limits{InputBytes: 1000, Depth: 3}
	ratstacktest.Start(t, small).Run(t,
		row{Title: "within lower limits", Capability: "countNodes", Input: tree(1), Output: "2"},
		row{Title: "past a lower depth", Capability: "countNodes", Input: tree(2), Failure: "TooLarge"},
		row{Title: "past a lower size", Capability: "echo", Input: text(1001), Failure: "TooLarge", Skip: notInAProgram},
	)
}

func TestEverySurfaceFailsAlike(t *testing.T) {
	app := ratstacktest.Start(t, wholeShop())
	gone := testapp.Basket{Buyer: "ann", ShipTo: testapp.Place{City: "Ulm"}, Lines: []testapp.Line{{Item: "gone"}}}
	app.Run(t,
		ratstacktest.Fails("declared, wrapped and by pointer", testapp.Buy, gone, testapp.SoldOut{Item: "gone"}),
		ratstacktest.Fails("built in", testapp.Misbehave, testapp.Text{Text: "unavailable"}, capability.UnavailableError("come back later")),
		row{Title: "gated", Capability: "refund", Input: `{"text":"a"}`, Failure: "ApprovalDenied"},
		row{Title: "gated and invalid", Capability: "refund", Problems: []string{"/text"}},
	)
	for _, how := range []string{"error", "panic", "bad output", "undeclared"} {
		for _, way := range app.Ways("misbehave") {
			reply, err := app.Call(t.Context(), way, "misbehave", `{"text":"`+how+`"}`)
			if got := reply.String(); err != nil || !strings.Contains(got, `"tag":"Internal"`) || !strings.Contains(got, `"incident":"`) || strings.Contains(got, testapp.Secret) {
				t.Errorf("%s on %s: %s, %v", how, way, got, err)
			}
		}
	}
}

func TestEverySurfaceTakesTheCallPathAsItself(t *testing.T) {
	where := capability.Contract[struct{}, capability.Surface]{Name: "where"}
	app := wholeShop()
	app.Capabilities = append(app.Capabilities, where.Implement(func(ctx context.Context, _ struct{}) (capability.Surface, error) {
		return capability.CallerFrom(ctx).Surface, nil
	}))
	app.Middleware = append(app.Middleware, func(next capability.Handler) capability.Handler {
		return func(ctx context.Context, call *capability.Call) ([]byte, error) {
			if call.Spec.Name == "echo" {
				return nil, capability.RateLimitedError{RetryAfterSeconds: 7}
			}
			return next(ctx, call)
		}
	})
	started := ratstacktest.Start(t, app)
	started.Run(t, row{Title: "middleware comes before validation", Capability: "echo", Failure: "RateLimited", Data: `{"retryAfterSeconds":7}`})
	var got []string
	for _, way := range started.Ways("where") {
		reply, _ := started.Call(t.Context(), way, "where", "")
		got = append(got, string(reply.Output))
	}
	if want := `"cli" "rest" "rpc" "mcp" "mcp" "codemode"`; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
