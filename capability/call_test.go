package capability_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/ratstack/ratstack/capability"
)

type (
	none     = struct{}
	contract = capability.Contract[none, none]

	ByValue struct {
		N int `json:"n"`
	}
	ByPointer struct {
		N     int   `json:"n"`
		Cause error `json:"-"`
	}
	Bare           struct{ private string }
	Renamed        struct{}
	Missing[T any] struct{}
	Phrase         string
)

func (e ByValue) Error() string    { return fmt.Sprint("value ", e.N) }
func (e *ByPointer) Error() string { return fmt.Sprint("pointer ", e.N) }
func (e *ByPointer) Unwrap() error { return e.Cause }
func (e Bare) Error() string       { return "bare" + e.private }
func (Renamed) Error() string      { return "" }
func (Renamed) FailureTag() string { return "billing.renamed" }
func (Missing[T]) Error() string   { return "missing" }
func (e Phrase) Error() string     { return string(e) }

var declared = []capability.Failure{
	capability.Fails[ByValue](capability.Conflict), capability.Fails[*ByPointer](capability.Failed),
	capability.Fails[Bare](capability.Denied), capability.Fails[Renamed](capability.Failed),
	capability.Fails[Missing[ByValue]](capability.NotFound), capability.Fails[Phrase](capability.Failed),
}

func returning(err error) func(context.Context, none) (none, error) {
	return func(context.Context, none) (none, error) { return none{}, err }
}

// A rig is a registry with its log.
type rig struct {
	*capability.Registry
	log strings.Builder
}

func newRig(t *testing.T, options capability.Options, capabilities ...capability.Capability) *rig {
	t.Helper()
	r := new(rig)
	options.Logger = slog.New(slog.NewTextHandler(&r.log, nil))
	var err error
	if r.Registry, err = capability.NewRegistry(capabilities, options); err != nil {
		t.Fatal(err)
	}
	return r
}

func local(t *testing.T) context.Context {
	return capability.WithCaller(t.Context(), capability.Caller{Local: true})
}

// tag calls a capability over REST, and returns its failure's tag or "".
func (r *rig) tag(ctx context.Context, name string) string {
	if _, failure := r.Call(ctx, capability.Request{Surface: capability.REST, Name: name}); failure != nil {
		return failure.Tag
	}
	return ""
}

func TestADeclaredFailureShowsItselfAndNoWrapper(t *testing.T) {
	const value = `{"tag":"ByValue","code":"conflict","message":"value 1","data":{"n":1}}`
	for _, c := range []struct {
		err  error
		want string
	}{
		{ByValue{1}, value},
		{&ByValue{1}, value},
		{fmt.Errorf("private: %w", errors.Join(errors.New("private"), ByValue{1})), value},
		{&ByPointer{2, ByValue{1}}, `{"tag":"ByPointer","code":"failed","message":"pointer 2","data":{"n":2}}`},
		{Bare{"\xff"}, `{"tag":"Bare","code":"denied","message":"bare` + "\ufffd" + `","data":{}}`},
		{Renamed{}, `{"tag":"billing.renamed","code":"failed","message":"billing.renamed","data":{}}`},
		{Missing[ByValue]{}, `{"tag":"MissingByValue","code":"not_found","message":"missing","data":{}}`},
		{capability.ForbiddenError("not yours"), `{"tag":"Forbidden","code":"denied","message":"not yours","data":{}}`},
	} {
		r := newRig(t, capability.Options{}, contract{Name: "a", Failures: declared}.Implement(returning(c.err)))
		if _, failure := r.Call(local(t), capability.Request{Name: "a"}); string(failure.JSON()) != c.want || r.log.Len() > 0 {
			t.Errorf("%#v\n got %s %s\nwant %s", c.err, failure.JSON(), &r.log, c.want)
		}
	}
}

func TestAnythingElseIsInternalAndLoggedOnce(t *testing.T) {
	for _, err := range []error{
		errors.New("private"), Missing[int]{}, (*ByPointer)(nil), (*ByValue)(nil), context.DeadlineExceeded,
		capability.InternalError{Incident: "private"}, &capability.Error{Tag: "Forbidden", Code: capability.Denied, Message: "private"},
	} {
		inner := contract{Name: "inner", Failures: declared}
		r := newRig(t, capability.Options{}, inner.Implement(returning(err)), contract{Name: "outer"}.Implement(inner.Call))
		_, failure := r.Call(local(t), capability.Request{Name: "outer"})
		internal, _ := errors.AsType[capability.InternalError](failure)
		if log := r.log.String(); internal.Incident == "" || strings.Contains(string(failure.JSON()), "private") ||
			strings.Count(log, "\n") != 1 || !strings.Contains(log, "incident="+internal.Incident) {
			t.Errorf("%#v gives %s, and logs %s", err, failure.JSON(), log)
		}
	}
}

func TestAPanicIsLoggedWithItsPlace(t *testing.T) {
	r := newRig(t, capability.Options{}, contract{Name: "a"}.Implement(func(context.Context, none) (none, error) { panic("private") }))
	if tag := r.tag(local(t), "a"); tag != "Internal" || !strings.Contains(r.log.String(), "panic: private") || !strings.Contains(r.log.String(), "call_test.go:") {
		t.Errorf("%s, with the log %s", tag, &r.log)
	}
}

func TestAnEndedContextIsTimeoutOrCanceled(t *testing.T) {
	ran := false
	ctx, cancel := context.WithCancel(local(t))
	r := newRig(t, capability.Options{}, contract{Name: "a"}.Implement(func(ctx context.Context, _ none) (none, error) {
		ran = true
		cancel()
		return none{}, fmt.Errorf("query: %w", ctx.Err())
	}))
	expired, release := context.WithDeadline(local(t), time.Unix(0, 0))
	defer release()
	if tag := r.tag(expired, "a"); tag != "Timeout" || ran {
		t.Errorf("past the deadline: %s, ran: %t", tag, ran)
	}
	if tag := r.tag(ctx, "a"); tag != "Canceled" || r.log.Len() > 0 {
		t.Errorf("canceled: %s %s", tag, &r.log)
	}
}

func TestMiddlewareRunsInOrderAndSeesFailureObjects(t *testing.T) {
	var trace []string
	tracing := func(name string) capability.Middleware {
		return func(next capability.Handler) capability.Handler {
			return func(ctx context.Context, call *capability.Call) ([]byte, error) {
				if call.Spec.Name == "crash" && name == "inner" {
					panic("private")
				}
				output, err := next(ctx, call)
				failure, _ := errors.AsType[*capability.Error](err)
				trace = append(trace, name+" "+failure.Tag)
				return output, fmt.Errorf("private: %w", err)
			}
		}
	}
	r := newRig(t, capability.Options{Middleware: []capability.Middleware{tracing("outer"), tracing("inner")}},
		contract{Name: "fail", Failures: declared}.Implement(returning(ByValue{})), contract{Name: "crash"}.Implement(returning(nil)))
	trace = append(trace, r.tag(local(t), "fail"))
	trace = append(trace, r.tag(local(t), "crash"))
	if got, want := strings.Join(trace, ", "), "inner ByValue, outer ByValue, ByValue, outer Internal, Internal"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheCallPathEnforcesSurfacesAndPublic(t *testing.T) {
	cliOnly := contract{Name: "cliOnly", Public: true, Surfaces: []capability.Surface{capability.CLI}}
	private := contract{Name: "private"}
	r := newRig(t, capability.Options{}, cliOnly.Implement(returning(nil)), private.Implement(returning(nil)),
		contract{Name: "viaCLIOnly"}.Implement(cliOnly.Call), contract{Name: "viaPrivate", Public: true}.Implement(private.Call))
	anonymous, known := t.Context(), capability.WithCaller(t.Context(), capability.Caller{Subject: "ann"})
	got := []string{
		r.tag(local(t), "cliOnly"), r.tag(local(t), "viaCLIOnly"),
		r.tag(anonymous, "private"), r.tag(anonymous, "viaPrivate"), r.tag(known, "viaPrivate"),
	}
	if want := "UnknownCapability,Internal,Unauthenticated,Unauthenticated,"; strings.Join(got, ",") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMiddlewareCanSayWhoCallsButNotFromWhere(t *testing.T) {
	asBob := func(next capability.Handler) capability.Handler {
		return func(ctx context.Context, call *capability.Call) ([]byte, error) {
			return next(capability.WithCaller(ctx, capability.Caller{Subject: "bob"}), call)
		}
	}
	cliOnly := contract{Name: "cliOnly", Surfaces: []capability.Surface{capability.CLI}}
	r := newRig(t, capability.Options{Middleware: []capability.Middleware{asBob}},
		cliOnly.Implement(returning(nil)), contract{Name: "private"}.Implement(returning(nil)), contract{Name: "viaCLIOnly"}.Implement(cliOnly.Call))
	if got := r.tag(t.Context(), "private") + "," + r.tag(t.Context(), "viaCLIOnly"); got != ",Internal" {
		t.Errorf("got %s", got)
	}
}

func TestACallInProcessIsTyped(t *testing.T) {
	type number struct {
		N int `json:"n" minimum:"1"`
	}
	inner := capability.Contract[number, none]{Name: "inner", Failures: declared}
	forward := func(n int) func(context.Context, none) (none, error) {
		return func(ctx context.Context, _ none) (none, error) { return inner.Call(ctx, number{n}) }
	}
	r := newRig(t, capability.Options{},
		inner.Implement(func(_ context.Context, in number) (none, error) {
			return none{}, map[int]error{1: &ByPointer{1, errors.New("private")}, 2: Phrase("a phrase")}[in.N]
		}),
		contract{Name: "declares", Failures: declared}.Implement(forward(1)),
		contract{Name: "doesNot"}.Implement(forward(1)),
		contract{Name: "sendsBadInput"}.Implement(forward(0)))

	_, err := inner.CallVia(local(t), r, number{1})
	if failure, ok := errors.AsType[*ByPointer](err); !ok || *failure != (ByPointer{N: 1}) {
		t.Errorf("got %#v", err)
	}
	if _, err := inner.CallVia(local(t), r, number{2}); !errors.Is(err, Phrase("a phrase")) {
		t.Errorf("got %#v", err)
	}
	if got := r.tag(local(t), "declares") + r.tag(local(t), "doesNot") + r.tag(local(t), "sendsBadInput"); got != "ByPointerInternalInternal" {
		t.Errorf("got %s", got)
	}
	if _, err := inner.Call(t.Context(), number{1}); err == nil {
		t.Error("Call worked outside a handler")
	}
}

func TestApprovalComesAfterValidationAndBeforeTheHandler(t *testing.T) {
	var trace []string
	answering := func(answer error) capability.ApproverFunc {
		return func(_ context.Context, approval capability.Approval) error {
			trace = append(trace, "ask "+approval.Names()+string(approval.Input))
			return answer
		}
	}
	gated := contract{Name: "gated", NeedsApproval: true}.Implement(func(context.Context, none) (none, error) {
		trace = append(trace, "run")
		return none{}, nil
	})
	willing := capability.WithCaller(t.Context(), capability.Caller{Local: true, Approver: answering(nil)})
	call := func(ctx context.Context, policy capability.Approver, input string) {
		_, failure := newRig(t, capability.Options{Approver: policy}, gated).Call(ctx, capability.Request{Name: "gated", Input: []byte(input)})
		if failure != nil {
			trace = append(trace, failure.Tag)
		}
	}
	call(local(t), nil, "")
	call(willing, nil, `{"x":1}`)
	call(willing, nil, "")
	call(willing, answering(capability.ApprovalDeniedError("never")), "")
	call(willing, answering(errors.New("the prompt broke")), "")
	if got, want := strings.Join(trace, ", "), "ApprovalDenied, InvalidInput, ask gated{}, run, ask gated{}, ApprovalDenied, ask gated{}, Internal"; got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
}

func Example() {
	type Person struct {
		Name string `json:"name" minLength:"1"`
	}
	greet := capability.Contract[Person, string]{Name: "greet", Description: "Say hello.", Public: true}
	registry, err := capability.NewRegistry([]capability.Capability{
		greet.Implement(func(_ context.Context, p Person) (string, error) { return "Hello, " + p.Name, nil }),
	}, capability.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(greet.CallVia(context.Background(), registry, Person{Name: "Ada"}))
	_, err = greet.CallVia(context.Background(), registry, Person{})
	fmt.Println(err)
	// Output:
	// Hello, Ada <nil>
	// invalid input: /name must have at least 1 character
}
