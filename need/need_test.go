package need_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/ratstack/ratstack/need"
)

// A resource writes its life to a log.
type resource struct {
	name string
	log  *[]string
}

func (r *resource) Close() error {
	*r.log = append(*r.log, "close "+r.name)
	return nil
}

func opening(name string, log *[]string, first ...need.Handle[*resource]) need.Opener[*resource] {
	return func(ctx context.Context) (*resource, error) {
		for _, handle := range first {
			if _, err := handle.Get(ctx); err != nil {
				return nil, err
			}
		}
		*log = append(*log, "open "+name)
		return &resource{name, log}, nil
	}
}

var database, cache, mailer = need.Key[*resource]{Name: "database"}, need.Key[*resource]{Name: "cache"}, need.Key[*resource]{Name: "mailer"}

func seal(t *testing.T, set *need.Set, swaps ...need.Swap) {
	t.Helper()
	if err := set.Seal(swaps); err != nil {
		t.Fatal(err)
	}
}

func TestValuesOpenOnceOnFirstUseAndCloseInReverse(t *testing.T) {
	var set need.Set
	var log []string
	scope := set.Scope("a")
	handle := cache.Require(scope)
	cache.Provide(scope, opening("cache", &log, database.Require(scope)))
	database.Provide(scope, opening("database", &log))
	mailer.Provide(scope, opening("mailer", &log))
	if _, err := handle.Get(t.Context()); err == nil {
		t.Error("a handle worked during set-up")
	}
	seal(t, &set)

	var users sync.WaitGroup
	for range 8 {
		users.Go(func() {
			if value, err := handle.Get(t.Context()); err != nil || value.name != "cache" {
				t.Errorf("got %v, %v", value, err)
			}
		})
	}
	users.Wait()
	if err := set.Close(); err != nil || strings.Join(log, ", ") != "open database, open cache, close cache, close database" {
		t.Errorf("%q, %v", log, err)
	}
	if _, err := handle.Get(t.Context()); err == nil {
		t.Error("a handle gave a closed value")
	}
}

func TestASwapBeatsAProviderWhichBeatsTheDefault(t *testing.T) {
	key := need.Key[string]{Name: "greeting", Default: need.Value("default")}
	for _, want := range []string{"default", "provided", "swapped"} {
		var set need.Set
		var swaps []need.Swap
		handle := key.Require(set.Scope("user"))
		if want != "default" {
			key.Provide(set.Scope("provider"), need.Value("provided"))
		}
		if want == "swapped" {
			swaps = append(swaps, key.Swap("swapped"))
		}
		seal(t, &set, swaps...)
		if got, err := handle.Get(t.Context()); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestAFailedOpeningIsTriedAgain(t *testing.T) {
	var set need.Set
	outage := errors.New("down")
	failure := outage
	handle := need.Key[int]{Default: func(context.Context) (int, error) { return 7, failure }}.Require(set.Scope("a"))
	seal(t, &set)
	if _, err := handle.Get(t.Context()); !errors.Is(err, outage) {
		t.Errorf("during the outage: %v", err)
	}
	failure = nil
	if got, err := handle.Get(t.Context()); got != 7 || err != nil {
		t.Errorf("after it: %d, %v", got, err)
	}
}

func TestACycleIsAnErrorAndNoDeadlock(t *testing.T) {
	var set need.Set
	scope := set.Scope("a")
	cache.Provide(scope, opening("cache", new([]string), database.Require(scope)))
	database.Provide(scope, opening("database", new([]string), cache.Require(scope)))
	handle := cache.Require(scope)
	seal(t, &set)
	if _, err := handle.Get(t.Context()); !strings.Contains(fmt.Sprint(err), "needs itself") {
		t.Errorf("got %v", err)
	}
}

func TestSealReportsEveryMistake(t *testing.T) {
	var set need.Set
	database.Require(set.Scope("flags"))
	cache.Provide(set.Scope("redis"), nil)
	cache.Provide(set.Scope("memory"), nil)
	got := fmt.Sprint(set.Seal([]need.Swap{mailer.Swap(nil)}))
	for _, want := range []string{"flags needs database", "provided by redis and memory", "nothing needs mailer"} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// A package that deploys the app can list the buckets that its cartridges need, without opening any.
func ExampleDeclare() {
	type Bucket struct{ Name string }
	var set need.Set
	need.Declare(set.Scope("events"), Bucket{"archive"})
	need.Declare(set.Scope("events"), "a fact of another type")
	fmt.Println(need.Declarations[Bucket](set.Scope("deploy")))
	// Output: [{events {archive}}]
}
