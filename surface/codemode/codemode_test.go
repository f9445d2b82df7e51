package codemode_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/rawjson"
	"github.com/ratstack/ratstack/internal/testapp"
	"github.com/ratstack/ratstack/need"
	"github.com/ratstack/ratstack/ratstacktest"
	"github.com/ratstack/ratstack/sandbox"
	"github.com/ratstack/ratstack/sandbox/quickjs"
	"github.com/ratstack/ratstack/surface/codemode"
	"github.com/ratstack/ratstack/surface/mcp"
	"github.com/ratstack/ratstack/surface/rest"
	"github.com/ratstack/ratstack/surface/rpc"
)

var (
	localUser = capability.Caller{Local: true}
	anonymous = capability.Caller{}
)

// outcome runs a program, and returns its output or its failure object.
func outcome(t *testing.T, app *ratstacktest.App, caller capability.Caller, code string, approve ...string) string {
	run, err := codemode.Execute.CallVia(capability.WithCaller(t.Context(), caller), app.Registry(), codemode.Program{Code: code, Approve: approve})
	if failure, ok := errors.AsType[*capability.Error](err); ok {
		return string(failure.JSON())
	}
	return fmt.Sprint(string(run.Result), " ", run.Calls, " ", err)
}

func has(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("got %.1000s\nwant %s", got, part)
		}
	}
}

func TestBothCapabilitiesAreOnEverySurface(t *testing.T) {
	program := func(code string) codemode.Program { return codemode.Program{Code: code} }
	ratstacktest.Run(t, testapp.New(rest.Cartridge{}, mcp.Cartridge{}, rpc.Cartridge{}, codemode.Cartridge{}),
		ratstacktest.Returns("a result", codemode.Execute, program(`console.log("start", 1); return tools.echo({text: "a"})`),
			codemode.Run{Result: []byte(`{"text":"a"}`), Logs: []string{"log: start 1"}, Calls: []sandbox.Call{{Name: "echo", OK: true}}}),
		ratstacktest.Case{Title: "an uncaught failure", Capability: "execute", Input: `{"code":"\nawait tools.misbehave({text: 'unavailable'})"}`,
			Failure: "ExecuteError", Data: `{"kind":"tool","line":2,"logs":[],"calls":[{"name":"misbehave","ok":false}],` +
				`"failure":{"tag":"Unavailable","code":"unavailable","message":"come back later","data":{}}}`},
		ratstacktest.Case{Title: "too much code", Capability: "execute", Input: `{"code":"` + strings.Repeat("é", 128<<10) + `1"}`, Problems: []string{"/code"}},
		ratstacktest.Returns("a search", codemode.Search, codemode.Query{Query: "repeating texts", Limit: 1}, codemode.Matches{Total: 3, Matches: []codemode.Match{
			{Name: "echo", Description: "Repeat a text.", Signature: "echo(input: { text: string }): Promise<{ text: string }>;"},
		}}),
	)
}

func TestWhatAProgramSeesOfTools(t *testing.T) {
	app := testapp.New(codemode.Cartridge{Public: true, Limits: sandbox.Limits{Time: time.Minute, Compute: time.Minute}}) // The race detector slows the engine.
	app.Capabilities = append(app.Capabilities,
		capability.Contract[struct{}, struct{}]{Name: "cliOnly", Surfaces: []capability.Surface{capability.CLI}}.Implement(testapp.Identity))
	shop := ratstacktest.Start(t, app)
	has(t, outcome(t, shop, localUser, "Object.keys(tools)"), `["buyBasket","listItems","echo","reflect","countNodes","refund","misbehave"]`)
	has(t, outcome(t, shop, localUser, "(await tools.search({query: 'refund'})).matches[0].name"), `"refund"`)
	has(t, outcome(t, shop, localUser, "await tools.execute({code: '1'})"), `"kind":"tool"`, "UnknownCapability")
	has(t, outcome(t, shop, capability.Caller{Local: true, Surface: capability.CLI}, "await tools.cliOnly()"), "UnknownCapability")
	has(t, outcome(t, shop, localUser, "await tools.buy_baskets()"), `did you mean \"buyBasket\"`)
	has(t, outcome(t, shop, localUser, "await tools.echo({txet: 1})"), `"message":"line 1: `, `did you mean \"text\"`, "/text is required")
	has(t, outcome(t, shop, localUser, "await tools.echo({text: 'x'.repeat(9 << 20)})"), "TooLarge")
	has(t, outcome(t, shop, localUser, "const r = await tools.reflect({any: 2n ** 60n, float: 2 ** 60}); return [typeof r.any, typeof r.float]"), `["bigint","number"]`)
	const buy = "(await tools.buyBasket({buyer: 'a', shipTo: {city: 'b'}, lines: [{item: 'c'}], orderRef: 9007199254740993%s})).orderRef"
	has(t, outcome(t, shop, localUser, fmt.Sprintf(buy, "n")), "9007199254740993 ")
	has(t, outcome(t, shop, localUser, fmt.Sprintf(buy, "")), "/orderRef is a Number past 2^53")

	has(t, outcome(t, shop, anonymous, "[Object.keys(tools), (await tools.search()).total]"), `[["listItems"],1]`)
	has(t, outcome(t, shop, anonymous, "await tools.echo({text: 'a'})"), "Unauthenticated")
	has(t, outcome(t, shop, anonymous, "1", "refund"), `must name a tool; did you mean \"listItems\"`)
}

func TestApprovalIsAskedOnceForTheCodeAndGrantsOnlyWhatItNames(t *testing.T) {
	var asked []string
	app := testapp.New(codemode.Cartridge{})
	app.Capabilities = append(app.Capabilities, capability.Contract[struct{}, struct{}]{Name: "wipe", NeedsApproval: true}.Implement(testapp.Identity))
	shop := ratstacktest.Start(t, app)
	willing := capability.Caller{Local: true, Approver: capability.ApproverFunc(func(_ context.Context, a capability.Approval) error {
		asked = append(asked, a.Names()+": "+a.Program)
		return nil
	})}
	const twice = "await tools.refund({text: 'a'}); await tools.refund({text: 'b'})"

	has(t, outcome(t, shop, willing, twice, "refund", "echo", "refund"), "[{refund true} {refund true}]")
	has(t, outcome(t, shop, willing, twice), `"kind":"tool"`, "ApprovalDenied", `approve: [\"refund\"]`)
	has(t, outcome(t, shop, willing, "await tools.wipe()", "refund"), "wipe needs approval")
	if want := []string{"refund: " + twice, "refund: await tools.wipe()"}; fmt.Sprint(asked) != fmt.Sprint(want) {
		t.Errorf("asked %q", asked)
	}
	if got := outcome(t, shop, localUser, twice, "refund"); !strings.HasPrefix(got, `{"tag":"ApprovalDenied"`) {
		t.Errorf("naming a tool granted it: %s", got)
	}
	has(t, shop.Command(t.Context(), "", "execute", twice).Stderr, "(ExecuteError)\n  kind:    tool\n", "refund  false")
	if result := shop.Command(t.Context(), "", "execute", twice, "--approve", "refund", "--yes"); result.Stdout != "text: b\n" {
		t.Errorf("with --yes: %+v", result)
	}
}

type fakeSandbox struct {
	result sandbox.Result
	err    error
}

func (f fakeSandbox) Run(context.Context, sandbox.Program) (sandbox.Result, error) {
	return f.result, f.err
}

func TestTheSandboxsOwnTroubles(t *testing.T) {
	broken := sandbox.Result{Fault: &sandbox.Fault{Kind: sandbox.Host, Message: "the sandbox failed", Cause: errors.New(testapp.Secret)}}
	for want, box := range map[string]fakeSandbox{`"tag":"Unavailable"`: {err: sandbox.ErrBusy}, `"kind":"host"`: {result: broken}} {
		app := testapp.New(codemode.Cartridge{})
		app.Swaps = []need.Swap{codemode.Sandbox.Swap(box)}
		if got := outcome(t, ratstacktest.Start(t, app), localUser, "1"); !strings.Contains(got, want) || strings.Contains(got, testapp.Secret) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

type warmingSandbox struct {
	fakeSandbox
	warmed *bool
}

func (w warmingSandbox) KeepWarm(context.Context) { *w.warmed = true }

func TestOnlyAServerWithCodeModeKeepsASpare(t *testing.T) {
	for line, want := range map[string]bool{"execute 1": false, "mcp": false, "mcp --code-mode": true} {
		app, warmed := testapp.New(mcp.Cartridge{}, codemode.Cartridge{}), false
		app.Swaps = []need.Swap{codemode.Sandbox.Swap(warmingSandbox{warmed: &warmed})}
		instance, err := app.Start()
		if err != nil {
			t.Fatal(err)
		}
		status := instance.Run(t.Context(), strings.Fields(line), ratstack.Streams{In: strings.NewReader(""), Out: io.Discard})
		if status != 0 || warmed != want {
			t.Errorf("%s: exit %d, and a spare: %t", line, status, warmed)
		}
	}
}

func withTools(n int, cartridges ...ratstack.Cartridge) ratstack.App {
	app := testapp.New(cartridges...)
	for i := range n {
		contract := testapp.Buy
		contract.Name, contract.Description = fmt.Sprint("tool", i), fmt.Sprintf("Manage the ledger of branch%d in region%d.", i, i%50)
		app.Capabilities = append(app.Capabilities, contract.Implement(testapp.Identity))
	}
	return app
}

func TestTheTwoToolsCostTheSameHoweverManyThereAre(t *testing.T) {
	list := func(app ratstack.App, path string) (body string, names []string) {
		body = testapp.Send(t, "POST", ratstacktest.Start(t, app).URL+path, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "Accept: */*").Body
		result := rawjson.Members([]byte(body)).Get("result")
		for _, tool := range rawjson.Items(rawjson.Members(result).Get("tools")) {
			names = append(names, rawjson.Text(rawjson.Members(tool).Get("name")))
		}
		return body, names
	}
	renamed := codemode.Cartridge{SearchName: "findTools", ExecuteName: "run"}
	few, names := list(withTools(0, mcp.Cartridge{}, renamed), "/mcp/code")
	has(t, few, "declare const tools", "listItems(): Promise", "@throws SoldOut (conflict) data: { item: string }", "type Tree =")
	many, _ := list(withTools(10_000, mcp.Cartridge{}, renamed), "/mcp/code")
	has(t, many, "There are 10007 tools", "tools.findTools({query})")
	if _, plain := list(withTools(0, mcp.Cartridge{}, renamed), "/mcp"); len(many) > len(few) || fmt.Sprint(names, len(plain)) != "[findTools run] 7" {
		t.Errorf("%d and %d bytes; code mode lists %v, and plain MCP %v", len(few), len(many), names, plain)
	}
}

func TestSearch(t *testing.T) {
	shop := ratstacktest.Start(t, withTools(3, codemode.Cartridge{}))
	for query, want := range map[codemode.Query]string{
		{Query: "", Limit: 2, Offset: 1}: "listItems echo of 10",
		{Query: "", Offset: 99}:          "of 10",
		{Query: "tool2"}:                 "tool2",
		{Query: "a node of trees"}:       "countNodes of 1",
		{Query: "who pays", Limit: 1}:    "of 4",
		{Query: "the weather on Mars"}:   "of 0",
	} {
		found, err := codemode.Search.CallVia(capability.WithCaller(t.Context(), localUser), shop.Registry(), query)
		var got strings.Builder
		for _, match := range found.Matches {
			got.WriteString(match.Name + " ")
		}
		fmt.Fprint(&got, "of ", found.Total)
		if err != nil || !strings.HasPrefix(got.String(), want) && !strings.HasSuffix(got.String(), want) {
			t.Errorf("%+v gives %s, %v; want %s", query, &got, err, want)
		}
	}
}

// A registry of your own gets code mode without an App.
func ExampleCartridge_Capabilities() {
	capabilities := testapp.New().Capabilities
	capabilities = append(capabilities, codemode.Cartridge{}.Capabilities(quickjs.New(quickjs.Options{}))...)
	registry, err := capability.NewRegistry(capabilities, capability.Options{})
	if err != nil {
		panic(err)
	}
	ctx := capability.WithCaller(context.Background(), capability.Caller{Local: true})
	run, err := codemode.Execute.CallVia(ctx, registry, codemode.Program{Code: `(await tools.echo({text: "hi"})).text.toUpperCase()`})
	fmt.Println(run.Result, run.Calls, err)
	// Output: "HI" [{echo true}] <nil>
}
