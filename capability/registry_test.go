package capability_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ratstack/ratstack/capability"
)

type (
	Timeout struct{}
	Leaky   struct{ Errs []error }
	fields  struct {
		ID   string   `json:"id"`
		Tags []string `json:"tags"`
	}
)

func (Timeout) Error() string { return "" }
func (Leaky) Error() string   { return "" }

func implement[In, Out any](c capability.Contract[In, Out]) capability.Capability {
	return c.Implement(func(context.Context, In) (out Out, _ error) { return out, nil })
}

func TestAContractThatCannotWorkIsRefusedWithItsNameAndTheFix(t *testing.T) {
	type withFields = capability.Contract[fields, string]
	type route = capability.Route
	failing := func(failures ...capability.Failure) capability.Capability {
		return implement(contract{Name: "a", Failures: failures})
	}
	for want, refused := range map[string]capability.Capability{
		`"Upper": its Name must be`:                  implement(contract{Name: "Upper"}),
		`aaaaa": its Name must be`:                   implement(contract{Name: strings.Repeat("a", 49)}),
		"would break `await tools`":                  implement(contract{Name: "then"}),
		"it has no handler":                          contract{Name: "a"}.Implement(nil),
		"make it with Contract.Implement":            {},
		"both ReadOnly and Destructive":              implement(contract{Name: "a", ReadOnly: true, Destructive: true}),
		`"grpc" is no surface`:                       implement(contract{Name: "a", Surfaces: []capability.Surface{"grpc"}}),
		"its input must be a plain struct":           implement(capability.Contract[string, none]{Name: "a"}),
		"put the capability_test.fields in":          implement(capability.Contract[*fields, none]{Name: "a"}),
		`"a": func(): func() has no JSON form`:       implement(capability.Contract[none, func()]{Name: "a"}),
		"share the tag Timeout; rename one":          failing(capability.Fails[Timeout](capability.Timeout)),
		"declares the tag ByValue twice":             failing(capability.Fails[ByValue](capability.Failed), capability.Fails[*ByValue](capability.Failed)),
		`"oops" is no code`:                          failing(capability.Fails[ByValue]("oops")),
		"declare a named, concrete type":             failing(capability.Fails[error](capability.Failed)),
		"holds an error would show callers a cause":  failing(capability.Fails[Leaky](capability.Failed)),
		"only a ReadOnly contract may use GET":       implement(withFields{Name: "a", Route: route{Method: "GET"}}),
		"{ID}, which is no field of the input":       implement(withFields{Name: "a", Route: route{Path: "/a/{ID}"}}),
		"{tags}; only a string, number or boolean":   implement(withFields{Name: "a", Route: route{Path: "/a/{tags}"}}),
		"its Route.Path must look like":              implement(withFields{Name: "a", Route: route{Path: "/a/../b"}}),
		"status 204 would drop its output":           implement(withFields{Name: "a", Route: route{Status: 204}}),
		"only a Public contract on POST may take":    implement(withFields{Name: "a", Route: route{Form: true}}),
		`the list "tags"; move it to the end`:        implement(withFields{Name: "a", Command: capability.Command{Args: []string{"tags", "id"}}}),
		`"nope", which is no field of the input; us`: implement(withFields{Name: "a", Command: capability.Command{Args: []string{"nope"}}}),
	} {
		if _, err := capability.NewRegistry([]capability.Capability{refused}, capability.Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("\n got %v\nwant %s", err, want)
		}
	}
}

func TestEachCodeHasItsPlaceOnEveryTransport(t *testing.T) {
	var got []string
	for _, code := range append(capability.Failed.Enum(), "from_a_newer_server") {
		got = append(got, fmt.Sprint(code, " ", code.HTTPStatus(), " ", code.ConnectCode(), " ", code.ExitStatus()))
	}
	const want = `failed 422 failed_precondition 1
invalid 400 invalid_argument 2
too_large 413 resource_exhausted 2
not_found 404 not_found 3
conflict 409 aborted 4
unauthenticated 401 unauthenticated 5
denied 403 permission_denied 5
rate_limited 429 resource_exhausted 75
unavailable 503 unavailable 75
timeout 504 deadline_exceeded 75
canceled 499 canceled 130
internal 500 internal 70
from_a_newer_server 500 internal 70`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}
