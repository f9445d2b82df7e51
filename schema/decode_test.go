package schema_test

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/schema"
)

func inputOf[T any](t *testing.T) schema.Input[T] {
	t.Helper()
	in, err := schema.InputOf[T]()
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func reads[T any](t *testing.T, data string, want T) {
	t.Helper()
	if got, err := inputOf[T](t).Decode([]byte(data), schema.DecodeOptions{}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s\n got %#v, %v\nwant %#v", data, got, err, want)
	}
}

// refuses wants exactly these problems, each as its path and the start of its message.
func refuses[T any](t *testing.T, data string, want ...string) {
	t.Helper()
	_, err := inputOf[T](t).Decode([]byte(data), schema.DecodeOptions{})
	problems, _ := errors.AsType[schema.Problems](err)
	ok := len(problems) == len(want)
	for i := 0; ok && i < len(want); i++ {
		ok = strings.HasPrefix(problems[i].String(), want[i]) && !strings.Contains(problems[i].Message, "SECRET")
	}
	if !ok {
		t.Errorf("%s\n got %q (%v)\nwant %q", data, problems, err, want)
	}
}

type one[T any] struct {
	V T `json:"v"`
}

func TestIntegersAreExact(t *testing.T) {
	for text, want := range map[string]int64{
		"2.0": 2, "2e3": 2000, "2.50E+1": 25, "-0": 0, "0e999999999999": 0, "100e-2": 1,
		"9007199254740993": 1<<53 + 1, "9007199254740993.0": 1<<53 + 1, "-9223372036854775808": math.MinInt64,
	} {
		reads(t, `{"v":`+text+`}`, one[int64]{want})
	}
	reads(t, `{"v":18446744073709551615}`, one[uint64]{math.MaxUint64})
	for _, text := range []string{"9223372036854775808", "-9223372036854775809", "1e19", "1e999999999999", "18446744073709551617"} {
		refuses[one[int64]](t, `{"v":`+text+`}`, "/v must be between -9223372036854775808 and 9223372036854775807")
	}
	for _, text := range []string{"2.5", "1e-1", "1.0000000000000000000001", "1e-999999999999", `"2"`} {
		refuses[one[int]](t, `{"v":`+text+`}`, "/v must be an integer")
	}
	refuses[one[uint]](t, `{"v":-1}`, "/v must be between 0 and")
	refuses[one[float32]](t, `{"v":1e39}`, "/v must be within the range of a 32-bit float")
}

func TestAnyAndRawJSONKeepEverything(t *testing.T) {
	const data = `[1,9007199254740993,18446744073709551615,-99999999999999999999,null,{"a":null}]`
	reads(t, `{"v":`+data+`}`, one[any]{[]any{
		1.0, int64(1<<53 + 1), uint64(math.MaxUint64), jsontext.Value("-99999999999999999999"), nil, map[string]any{"a": nil},
	}})
	reads(t, `{"v": `+data+` }`, one[jsontext.Value]{jsontext.Value(data)})
	reads(t, `{"v": `+data+` }`, one[stdjson.RawMessage]{stdjson.RawMessage(data)})
	refuses[one[any]](t, `{"v":{"a":[{"b":1,"b":2}],"c":"\ud800","d":1e999}}`, "/v/a/0/b is given more", "/v/c must be valid UTF-8", "/v/d must be within")
	refuses[one[jsontext.Value]](t, `{"v":{"a":1,"\u0061":2}}`, "/v/a is given more")
}

type settings struct {
	Notify bool          `json:"notify" default:"true"`
	Tries  int           `json:"tries" default:"3"`
	Name   string        `json:"name" default:"x"`
	Tags   []string      `json:"tags" default:"a,b"`
	Wait   time.Duration `json:"wait" default:"1m30s"`
	Limit  *int          `json:"limit" default:"7"`
}

func TestDefaultsApplyAtAnyDepth(t *testing.T) {
	type outer struct {
		List     []settings          `json:"list"`
		Map      map[string]settings `json:"map"`
		Optional settings            `json:"optional,omitzero"`
		Pointer  *settings           `json:"pointer"`
	}
	defaults := settings{true, 3, "x", []string{"a", "b"}, 90 * time.Second, new(7)}
	reads(t, `{"list":[{}],"map":{"k":{"tries":null}}}`, outer{[]settings{defaults}, map[string]settings{"k": defaults}, defaults, nil})
	reads(t, `{"notify":false,"tries":0,"name":"","tags":[],"wait":"0","limit":0}`, settings{Tags: []string{}, Limit: new(0)})
	for _, nothing := range []string{"", " \r\n", "null", "{}", "\ufeff{}"} {
		reads(t, nothing, defaults)
	}

	changed := inputOf[settings](t).Defaults()
	changed.Tags[0], *changed.Limit = "changed", 0
	reads(t, "{}", defaults)
}

func TestNullMeansAbsentOnlyForAField(t *testing.T) {
	refuses[one[[]int]](t, `{"v":null}`, "/v is required")
	refuses[one[[]int]](t, `{"v":[1,null]}`, "/v/1 must be an integer, not null")
	refuses[one[map[string]string]](t, `{"v":{"a/b~":null}}`, "/v/a~1b~0 must be a string, not null")
	reads(t, `{"v":[null,1]}`, one[[]*int]{[]*int{nil, new(1)}})
	reads(t, `{}`, one[schema.Nullable[int]]{})
	reads(t, `{"v":null}`, one[schema.Nullable[int]]{schema.Null[int]()})
	reads(t, `{"v":0}`, one[schema.Nullable[int]]{schema.Some(0)})
}

func TestBadKeysAreReportedAtTheirOwnPaths(t *testing.T) {
	refuses[settings](t, `{"Notify":1,"trys":{"deep":[]},"name":"a","name":null,"`+"\xff"+`":1,"zzzzzz":null}`,
		`/Notify is not a known field; did you mean "notify"?`, `/trys is not a known field; did you mean "tries"?`,
		"/name is given more than once", "/\ufffd must be valid UTF-8", `/zzzzzz is not a known field; the nearest are "`)
	refuses[one[map[int]bool]](t, `{"v":{"0":true,"-0":true,"x":true}}`, "/v/-0 is given more than once", "/v/x has a key that must be a string that holds an integer")
	refuses[one[settings]](t, `{"v":"{\"name\":\"SECRET\"}"}`, "/v must be an object, not JSON text inside a string")
}

func TestMalformedJSONIsOneProblemAtTheRoot(t *testing.T) {
	refuses[settings](t, "{\"tries\":\"x\",\n  \"name\": SECRET}", "is not valid JSON: see line 2, column 11")
	refuses[settings](t, `{"name":"a"`, "is not valid JSON: it ends too soon")
	refuses[settings](t, `{} {}`, "is not valid JSON: see line 1, column 4")
	refuses[settings](t, `{"tags":["a",]}`, "is not valid JSON: see line 1, column 14; no comma")
	refuses[settings](t, "// SECRET\n{}", "is not valid JSON: see line 1, column 1; it can have no comments")
	refuses[settings](t, "\xff\xfe{\x00}\x00", "is not valid JSON: it is UTF-16")
	refuses[settings](t, `[]`, "must be an object")
}

func TestLimitsEndTheWalk(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	if _, err := inputOf[one[any]](t).Decode([]byte(`{"v":`+nested(255)+`}`), schema.DecodeOptions{}); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for _, data := range []string{`{"v":` + nested(256) + `}`, `{"unknown":` + nested(256) + `}`, `{"v":` + strings.Repeat("[", 1e6)} {
		if _, err := inputOf[one[any]](t).Decode([]byte(data), schema.DecodeOptions{}); !errors.As(err, new(schema.TooDeepError)) {
			t.Errorf("%.20s… gives %v", data, err)
		}
	}

	hugeKey := strings.Repeat("k", 1e6)
	_, err := inputOf[one[map[string][]int]](t).Decode([]byte(`{"v":{"`+hugeKey+`":[`+strings.Repeat("true,", 500)+`1]}}`), schema.DecodeOptions{})
	if problems, _ := errors.AsType[schema.Problems](err); len(problems) != schema.MaxProblems || len(problems[0].Path) > 300 {
		t.Errorf("%d problems: %.300v", len(problems), err)
	}
}

type Base struct {
	ID     int `json:"id"`
	Shadow int `json:"name"`
}

type Extra struct {
	Note string `json:"note"`
}

type embedding struct {
	Base
	*Extra
	Name    string         `json:"name"`
	Skipped chan int       `json:"-"`
	Others  map[string]int `json:",embed"` //nolint:staticcheck // It does not know this option of JSON v2.
}

func TestEmbeddedStructsFollowTheLibrary(t *testing.T) {
	reads(t, `{"id":1,"name":"a","note":"n","x":2}`, embedding{Base{ID: 1}, &Extra{"n"}, "a", nil, map[string]int{"x": 2}})
	refuses[embedding](t, `{"name":"a","x":"y"}`, "/x must be an integer", "/id is required", "/note is required")
}

// money is written as "12.34".
type money struct{ cents int }

func (money) Shape() schema.Shape {
	return schema.Like[string](`pattern:"^[0-9]+\\.[0-9]{2}$" doc:"An amount"`)
}

func (m money) MarshalJSON() ([]byte, error) {
	return fmt.Appendf(nil, `"%d.%02d"`, m.cents/100, m.cents%100), nil
}

func (m *money) UnmarshalJSON(data []byte) error {
	var whole, cents int
	if _, err := fmt.Sscanf(string(data), `"%d.%d"`, &whole, &cents); err != nil || whole > 99 {
		return fmt.Errorf("SECRET %s", data)
	}
	m.cents = whole*100 + cents
	return nil
}

func TestTypesWithTheirOwnParsers(t *testing.T) {
	type parsed struct {
		Price   money                `json:"price"`
		Address netip.Addr           `json:"address"`
		Level   slog.Level           `json:"level" enum:"INFO,WARN"`
		ByHost  map[netip.Addr]money `json:"byHost"`
		Hash    [2]byte              `json:"hash"`
		Big     int64                `json:"big,string" minimum:"1"`
	}
	loopback := netip.IPv6Loopback()
	reads(t, `{"price":"12.34","address":"::1","level":"WARN","byHost":{"::1":"0.05"},"hash":"aGk=","big":"9007199254740993"}`,
		parsed{money{1234}, loopback, slog.LevelWarn, map[netip.Addr]money{loopback: {5}}, [2]byte{'h', 'i'}, 1<<53 + 1})
	refuses[parsed](t, `{"price":"100.00","address":"SECRET","level":"DEBUG","byHost":{"::1":"1","0::1":"1.00"},"hash":"aA==","big":"0"}`,
		"/price must be a valid money", "/address must be a valid Addr", `/level must be one of "INFO", "WARN"`, "/byHost/::1 must match",
		"/byHost/0::1 is given more than once", "/hash must be 2 bytes", "/big must be at least 1")
}

type span struct {
	From int `json:"from"`
	To   int `json:"to" default:"10"`
}

func (s span) Check() []schema.Problem {
	if s.To < s.From {
		return []schema.Problem{{Path: "/to", Message: "must not be before from"}}
	}
	return nil
}

func TestACheckRunsOnEachStructThatIsOtherwiseValid(t *testing.T) {
	refuses[one[[]span]](t, `{"v":[{"from":11,"to":"x"},{"from":11},{"from":10}]}`, "/v/0/to must be an integer", "/v/1/to must not be before from")
}

func TestTagsForScalarsApplyToAListsItems(t *testing.T) {
	type listed struct {
		Tags []string `json:"tags" enum:"a,b" uniqueItems:"true" maxItems:"2"`
	}
	refuses[listed](t, `{"tags":["a","c","\u0061"]}`, "/tags/1 must be one of", "/tags must have at most 2 items", "/tags must not repeat")
	reads(t, `{"v":["c","c","c"]}`, one[[]string]{[]string{"c", "c", "c"}}) // The tags have not reached the shared type.
}

func TestEncodeKeepsAZeroStructThatDefaultsWouldChange(t *testing.T) {
	type job struct {
		Settings settings `json:"settings,omitzero"`
		Base     Base     `json:"base,omitzero"`
	}
	data, err := inputOf[job](t).Encode(job{})
	if want := `{"settings":{"notify":false,"tries":0,"name":"","wait":"0s"}}`; err != nil || string(data) != want {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestUniqueItemsComparesValuesAndNotSpelling(t *testing.T) {
	type sets struct {
		Anys  []any      `json:"anys,omitempty" uniqueItems:"true"`
		Pairs []settings `json:"pairs,omitempty" uniqueItems:"true"`
	}
	refuses[sets](t, `{"anys":[{"a":1,"b":[2]},{"b":[2.0],"a":10e-1}],"pairs":[{"name":"a","tries":1},{"tries":1.0,"limit":null,"name":"a"}]}`,
		"/anys must not repeat", "/pairs must not repeat")
	refuses[sets](t, `{"anys":[[1,2],[2,1],{"a":1,"b":2},{"a":2,"b":1},[],{},"",0,false,null,"1",1,9007199254740992,9007199254740993]}`)
}

func TestEncodeLeavesOutOnlyWhatCannotBeMeant(t *testing.T) {
	type item struct {
		Mode  string                  `json:"mode" enum:"fast,slow" default:"fast"`
		Count int                     `json:"count,omitempty" minimum:"1"`
		On    bool                    `json:"on,omitzero" default:"true"`
		Tags  []string                `json:"tags" default:"a"`
		Note  schema.Nullable[string] `json:"note"`
		Name  string                  `json:"name" minLength:"1"`
	}
	data, err := inputOf[one[map[int][]*item]](t).Encode(one[map[int][]*item]{map[int][]*item{1: {{}, {Tags: []string{}, Note: schema.Null[string]()}, nil}}})
	if want := `{"v":{"1":[{"on":false,"name":""},{"on":false,"tags":[],"note":null,"name":""},null]}}`; err != nil || string(data) != want {
		t.Errorf("got %s, %v\nwant %s", data, err, want)
	}
}
