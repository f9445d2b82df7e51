package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/client"
	"github.com/ratstack/ratstack/internal/testapp"
	"github.com/ratstack/ratstack/ratstacktest"
	"github.com/ratstack/ratstack/surface/rest"
)

func shop(t *testing.T) client.Client {
	return client.Client{URL: ratstacktest.Start(t, testapp.New(rest.Cartridge{})).URL + "/"}
}

func basket(from testapp.Basket, item string) testapp.Basket {
	from.Buyer, from.ShipTo.City, from.Lines = "ann", "Ulm", []testapp.Line{{Item: item}}
	return from
}

func TestAZeroThatCannotBeMeantGetsTheDefault(t *testing.T) {
	c := shop(t)
	want := testapp.Basket{Buyer: "ann", Speed: "slow", ShipTo: testapp.Place{City: "Ulm", Country: "DE"}, Lines: []testapp.Line{{Item: "tea", Count: 1}}}
	if got, err := testapp.Buy.CallVia(t.Context(), c, basket(testapp.Basket{}, "tea")); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("from zero: %+v, %v", got, err)
	}
	want.Wrap = true
	if got, err := testapp.Buy.CallVia(t.Context(), c, basket(testapp.Buy.Defaults(), "tea")); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("from the defaults: %+v, %v", got, err)
	}
	if got, err := testapp.Reflect.CallVia(t.Context(), c, testapp.Oddities{Any: []any{int64(1<<53 + 1)}, Wait: 1500}); err != nil ||
		!reflect.DeepEqual(got, testapp.Oddities{Any: []any{int64(1<<53 + 1)}, Wait: 1500}) {
		t.Errorf("awkward values: %+v, %v", got, err)
	}
}

func TestFailuresComeBackAsTheirOwnTypes(t *testing.T) {
	c := shop(t)
	if _, err := testapp.Buy.CallVia(t.Context(), c, basket(testapp.Basket{}, "gone")); !errors.Is(err, testapp.SoldOut{Item: "gone"}) {
		t.Errorf("declared: %#v", err)
	}
	_, err := testapp.Buy.CallVia(t.Context(), c, testapp.Basket{})
	if invalid, _ := errors.AsType[capability.InvalidInputError](err); len(invalid.Problems) != 3 {
		t.Errorf("built in: %v", err)
	}
}

func answering(t *testing.T, status int, body string) client.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	return client.Client{URL: server.URL, ReplyBytes: 100}
}

func TestItOutlivesChangesToItsServer(t *testing.T) {
	if got, err := testapp.Echo.CallVia(t.Context(), answering(t, 200, `{"text":"a","added":[1]}`), testapp.Text{}); got.Text != "a" || err != nil {
		t.Errorf("a new field: %+v, %v", got, err)
	}
	_, err := testapp.Echo.CallVia(t.Context(), answering(t, 418, `{"tag":"Teapot","code":"brewing","message":"m","data":{}}`), testapp.Text{})
	if failure, ok := errors.AsType[*capability.Error](err); !ok || failure.Tag != "Teapot" || failure.Code != "brewing" {
		t.Errorf("a new tag: %#v", err)
	}
}

func TestWhatIsNoAnswerFromTheAppIsNoFailureObject(t *testing.T) {
	for want, c := range map[string]client.Client{
		"502 Bad Gateway":  answering(t, 502, "<html>"),
		"301 Moved":        answering(t, 301, ""),
		"over 100 bytes":   answering(t, 200, strings.Repeat(" ", 101)),
		"reading the outp": answering(t, 200, "<html>"),
	} {
		if _, err := testapp.Echo.CallVia(t.Context(), c, testapp.Text{}); errors.As(err, new(*capability.Error)) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnotherServersFailureIsPassedOnOnlyIfDeclared(t *testing.T) {
	upstream := shop(t)
	relay := func(ctx context.Context, _ struct{}) (testapp.Line, error) {
		return testapp.Misbehave.CallVia(ctx, upstream, testapp.Text{Text: "unavailable"})
	}
	type contract = capability.Contract[struct{}, testapp.Line]
	app := testapp.New()
	app.Capabilities = []capability.Capability{
		contract{Name: "silent"}.Implement(relay),
		contract{Name: "declares", Failures: []capability.Failure{capability.Fails[capability.UnavailableError](capability.Unavailable)}}.Implement(relay),
	}
	ratstacktest.Run(t, app,
		ratstacktest.Case{Title: "undeclared", Capability: "silent", Failure: "Internal"},
		ratstacktest.Case{Title: "declared", Capability: "declares", Failure: "Unavailable", Message: "come back later"})
}

func Example() {
	type Person struct {
		Name string `json:"name"`
	}
	greet := capability.Contract[Person, string]{Name: "greet", Public: true}
	instance, err := ratstack.App{
		Name:         "greeter",
		Capabilities: []capability.Capability{greet.Implement(func(_ context.Context, p Person) (string, error) { return "Hello, " + p.Name, nil })},
		Cartridges:   []ratstack.Cartridge{rest.Cartridge{}},
	}.Start()
	if err != nil {
		panic(err)
	}
	server := httptest.NewServer(instance.Handler())
	defer server.Close()

	fmt.Println(greet.CallVia(context.Background(), client.Client{URL: server.URL}, Person{Name: "Ada"}))
	// Output: Hello, Ada <nil>
}
