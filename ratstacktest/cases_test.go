package ratstacktest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/testapp"
	"github.com/ratstack/ratstack/ratstacktest"
	"github.com/ratstack/ratstack/surface/mcp"
	"github.com/ratstack/ratstack/surface/rest"
)

func TestACaseThatDoesNotHoldIsReportedOnEachWay(t *testing.T) {
	app := ratstacktest.Start(t, testapp.New(rest.Cartridge{}, mcp.Cartridge{}))
	const big = `{"any":9007199254740993}`
	unavailable := testapp.Text{Text: "unavailable"}
	for title, c := range map[string]ratstacktest.Case{
		"another output":   ratstacktest.Returns("", testapp.Echo, testapp.Text{Text: "a"}, testapp.Text{Text: "b"}),
		"a rounded number": {Capability: "reflect", Input: big, Output: `{"any":9007199254740992}`},
		"no output":        {Capability: "echo", Output: "{}"},
		"no failure":       {Capability: "listItems", Failure: "Internal"},
		"another tag":      ratstacktest.Fails("", testapp.Misbehave, unavailable, capability.TimeoutError("come back later")),
		"another message":  ratstacktest.Fails("", testapp.Misbehave, unavailable, capability.UnavailableError("never")),
		"other data":       {Capability: "echo", Failure: "InvalidInput", Data: "{}"},
		"fewer problems":   {Capability: "buyBasket", Problems: []string{"/buyer"}},
	} {
		if errs := app.Check(t.Context(), c); len(errs) != 4 {
			t.Errorf("%s: %v", title, errs)
		}
	}
	for want, c := range map[string]ratstacktest.Case{
		"expects nothing":  {Capability: "listItems"},
		"no way leads":     {Capability: "nope", Output: "{}"},
		"does not declare": ratstacktest.Fails("", testapp.Echo, testapp.Text{}, errors.New("plain")),
	} {
		if errs := app.Check(t.Context(), c); !strings.Contains(fmt.Sprint(errs), want) {
			t.Errorf("got %v, want %s", errs, want)
		}
	}
}

func TestWaysThatDisagreeAreReported(t *testing.T) {
	app := testapp.New(rest.Cartridge{})
	app.Capabilities = []capability.Capability{testapp.Echo.Implement(func(ctx context.Context, in testapp.Text) (testapp.Text, error) {
		return in, capability.ForbiddenError(capability.CallerFrom(ctx).Surface)
	})}
	errs := ratstacktest.Start(t, app).Check(t.Context(), ratstacktest.Case{Capability: "echo", Input: `{"text":""}`, Failure: "Forbidden"})
	if len(errs) != 1 || !strings.Contains(errs[0].Error(), "where another way got") {
		t.Errorf("got %v", errs)
	}
}
