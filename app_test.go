package ratstack_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/testapp"
	"github.com/ratstack/ratstack/need"
	"github.com/ratstack/ratstack/ratstacktest"
)

type none = struct{}

func idle(contract capability.Contract[none, none]) capability.Capability {
	return contract.Implement(testapp.Identity)
}

// refusal is what the app says in place of running a command, or "".
func refusal(t *testing.T, app ratstack.App) string {
	instance, err := app.Start()
	if err != nil {
		return err.Error()
	}
	var stdout, stderr strings.Builder
	if status := instance.Run(t.Context(), nil, ratstack.Streams{Out: &stdout, Err: &stderr}); (status == 70) != (stderr.Len() > 0) {
		t.Errorf("exit %d with %q", status, &stderr)
	}
	return stderr.String()
}

func TestCollisionsAreRefusedAtStartUp(t *testing.T) {
	type contract = capability.Contract[none, none]
	moved := capability.Command{Path: "elsewhere"}
	for want, added := range map[string]contract{
		`"echo": the name is taken`:                      {Name: "echo"},
		`"search": the name is taken`:                    {Name: "search"},
		`"buy_basket": the command "buy-basket" is take`: {Name: "buy_basket"},
		`"serve": the command "serve" is taken`:          {Name: "serve"},
		`"help": the command "help" is taken`:            {Name: "help"},
		"the route POST /mcp is taken":                   {Name: "mcp", Command: moved},
		"the route POST /echo is taken":                  {Name: "a", Route: capability.Route{Path: "/echo"}},
		"the route POST /rpc/echo is taken":              {Name: "a", Route: capability.Route{Path: "/rpc/echo"}},
		"the route GET /openapi.json is taken":           {Name: "a", ReadOnly: true, Route: capability.Route{Method: "GET", Path: "/openapi.json"}},
	} {
		app := wholeShop()
		app.Capabilities = append(app.Capabilities, idle(added))
		if got := refusal(t, app); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	app := wholeShop()
	app.Capabilities = append(app.Capabilities, idle(contract{Name: "serve", Command: moved}))
	if got := refusal(t, app); got != "" {
		t.Errorf("the fix that the message gives does not work: %s", got)
	}
}

func TestAFaultyCartridgeIsNamed(t *testing.T) {
	for want, setUp := range map[string]ratstack.CartridgeFunc{
		"ratstack.CartridgeFunc: no luck": func(*ratstack.Setup) error { return errors.New("no luck") },
		"ratstack.CartridgeFunc needs clock (int), which nothing provides": func(s *ratstack.Setup) error {
			need.Key[int]{Name: "clock"}.Require(s)
			return nil
		},
		"ratstack.CartridgeFunc: Add comes too late": func(s *ratstack.Setup) error {
			s.Finish(func(*ratstack.Instance) error { s.Add(); return nil })
			return nil
		},
		"needs a method and a path": func(s *ratstack.Setup) error {
			s.Handle("/page", http.NotFoundHandler())
			return nil
		},
		`two cartridges bring the command "catalog"`: func(s *ratstack.Setup) error {
			s.Command(func() *cobra.Command { return &cobra.Command{Use: "catalog"} })
			return nil
		},
	} {
		if got := refusal(t, testapp.New(setUp)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBackgroundWorkRunsOnlyForAServerAndCanStopIt(t *testing.T) {
	runs := 0
	instance, err := testapp.New(ratstack.CartridgeFunc(func(s *ratstack.Setup) error {
		s.Handle("GET /page", http.NotFoundHandler())
		s.Background(func(context.Context) error {
			runs++
			return errors.New("the queue is gone")
		})
		return nil
	})).Start()
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	streams := ratstack.Streams{Out: &output, Err: &output}
	if status := instance.Run(t.Context(), []string{"list-items"}, streams); status != 0 || runs != 0 {
		t.Errorf("a one-shot command: exit %d, %d runs", status, runs)
	}
	if status := instance.Run(t.Context(), []string{"serve", "--port", "0"}, streams); status != 1 || !strings.Contains(output.String(), "the queue is gone") {
		t.Errorf("serve: exit %d, %s", status, &output)
	}
}

func TestTheCatalogHasEveryContract(t *testing.T) {
	app := ratstacktest.Start(t, wholeShop())
	var catalog struct {
		Capabilities []struct {
			Name     string
			Surfaces []string
			Failures []struct{ Tag, Code string }
		}
	}
	if err := json.Unmarshal([]byte(app.Command(t.Context(), "", "catalog").Stdout), &catalog, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	all := catalog.Capabilities
	if got, want := fmt.Sprint(len(all), all[0], all[len(all)-1]),
		"9 {buyBasket [cli rest mcp rpc codemode] [{SoldOut conflict}]} {execute [cli rest mcp rpc] [{ExecuteError failed}]}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if types := app.Command(t.Context(), "", "catalog", "--types").Stdout; !strings.Contains(types, "listItems(): Promise<string[]>;") || strings.Contains(types, "execute") {
		t.Errorf("the declarations are\n%s", types)
	}
	if result := app.Command(t.Context(), "", "catalog", "--client", "cobol"); result.Status != 2 {
		t.Errorf("an unknown language gives %+v", result)
	}
}

func TestACommandLineAppLinksNoOtherSurface(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, heavy := range []string{"modelcontextprotocol", "connectrpc", "quickjs", "esbuild", "ratstack/sandbox"} {
		if strings.Contains(string(packages), heavy) {
			t.Errorf("the root package links %s", heavy)
		}
	}
}
