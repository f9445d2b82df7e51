package schema_test

import (
	"errors"
	"fmt"
	"go/token"
	"io"
	"math"
	"math/big"
	"regexp"
	"strings"
	"testing"
	"text/scanner"
	"time"

	"github.com/ratstack/ratstack/schema"
)

func outputOf[T any](t *testing.T) schema.Output[T] {
	t.Helper()
	out, err := schema.OutputOf[T]()
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func equal[T ~string | ~[]byte](t *testing.T, got T, want string) {
	t.Helper()
	if string(got) != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

type report struct {
	List    []int          `json:"list"`
	Map     map[string]int `json:"map"`
	Pointer *int           `json:"pointer"`
	Omitted *int           `json:"omitted,omitempty"`
	Kept    int            `json:"kept,omitempty"`
	Dropped int            `json:"dropped,omitzero"`
	Took    time.Duration  `json:"took"`
	Ratio   float64        `json:"ratio" minimum:"0"`
}

func TestOutputs(t *testing.T) {
	out := outputOf[report](t)
	data, err := out.Encode(report{Took: 90 * time.Second, Ratio: 1e20})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, data, `{"list":[],"map":{},"pointer":null,"kept":0,"took":"1m30s","ratio":100000000000000000000.0}`)
	for _, broken := range []float64{-1, math.NaN()} {
		if data, err := out.Encode(report{Ratio: broken}); err == nil {
			t.Errorf("wrote %s", data)
		}
	}
	if read, err := out.Decode([]byte(`{"took":"2s","ratio":-1,"added":true}`)); err != nil || read.Took != 2*time.Second || read.Ratio != -1 {
		t.Errorf("a newer server's output is read as %+v, %v", read, err)
	}
}

func TestAnOutputThatJSONCannotHoldIsAnError(t *testing.T) {
	ring := new(node)
	ring.Next = ring
	_, cycle := outputOf[*node](t).Encode(ring)
	_, text := outputOf[one[[]string]](t).Encode(one[[]string]{[]string{"a", "\xff"}})
	_, twice := outputOf[embedding](t).Encode(embedding{Others: map[string]int{"id": 1}})
	equal(t, fmt.Sprint(cycle, "; ", text, "; ", twice), "nests more than 10000 levels deep; /v/1 must be valid UTF-8; /id is given more than once")
}

type unwritableKey int

func (unwritableKey) MarshalText() ([]byte, error) { return nil, errors.New("no text") }

func TestNothingIsLostOnTheWayOut(t *testing.T) {
	type patch struct {
		Note schema.Nullable[string] `json:"note,omitempty"` //nolint:modernize // Users write it, and it must keep null.
		Any  any                     `json:"any,omitempty"`
		Big  *big.Int                `json:"big,omitempty"`
		Map  map[unwritableKey]int   `json:"map,omitempty"`
	}
	for want, value := range map[string]patch{
		`{}`: {},
		`{"note":null,"any":[100000000000000000000.0]}`: {Note: schema.Null[string](), Any: []any{1e20}},
		`{"big":1` + strings.Repeat("0", 400) + `}`:     {Big: new(big.Int).Exp(big.NewInt(10), big.NewInt(400), nil)},
		"no text": {Map: map[unwritableKey]int{1: 1}},
	} {
		data, err := outputOf[patch](t).Encode(value)
		if err != nil {
			data = []byte(err.Error())
		}
		equal(t, data, want)
	}
}

func TestAnOutputIsOpenAndAnInputClosed(t *testing.T) {
	type pair struct {
		Pointer *int8 `json:"pointer" doc:"Perhaps"`
		Omitted *int  `json:"omitted,omitempty" default:"1"`
	}
	const int8s = `"type":"integer","maximum":127,"minimum":-128`
	equal(t, outputOf[pair](t).JSON(), `{"type":"object","properties":{"pointer":{"anyOf":[{`+int8s+`},{"type":"null"}],"description":"Perhaps"},`+
		`"omitted":{"type":"integer"}},"required":["pointer"]}`)
	equal(t, inputOf[pair](t).JSON(), `{"type":"object","properties":{"pointer":{`+int8s+`,"description":"Perhaps"},`+
		`"omitted":{"type":"integer","default":1}},"additionalProperties":false}`)
}

type (
	node struct {
		Next *node `json:"next"`
	}
	forest      map[string]forest
	page[T any] struct {
		Items []T `json:"items"`
	}
)

func TestOnlyRecursionNeedsAReference(t *testing.T) {
	const nodeSchema = `"type":"object","properties":{"next":{"$ref":"#/$defs/Node"}},"additionalProperties":false`
	equal(t, inputOf[node](t).JSON(), `{`+nodeSchema+`,"$defs":{"Node":{`+nodeSchema+`}}}`)
	const forestSchema = `"type":"object","additionalProperties":{"$ref":"#/$defs/Forest"}`
	equal(t, outputOf[forest](t).JSON(), `{`+forestSchema+`,"properties":{},"$defs":{"Forest":{`+forestSchema+`}}}`)
}

func TestEachTypeGetsANameOfItsOwn(t *testing.T) {
	components := schema.NewComponents("#/")
	var names []string
	for _, s := range []*schema.Schema{
		outputOf[token.Position](t).Schema, outputOf[scanner.Position](t).Schema, inputOf[token.Position](t).Schema,
		outputOf[page[page[*token.Position]]](t).Schema, outputOf[token.Position](t).Schema,
	} {
		names = append(names, strings.Trim(strings.TrimPrefix(string(components.JSON(s)), `{"$ref":`), `"#/}`))
	}
	equal(t, strings.Join(names, " "), "Position ScannerPosition PositionInput PagePagePosition Position")
}

func TestTypeScript(t *testing.T) {
	type order struct {
		ID    int64             `json:"id"`
		Small int64             `json:"small,omitzero" minimum:"0" maximum:"9"`
		Modes []string          `json:"modes" enum:"a,b" default:"a" doc:"Ends a comment: */"`
		Notes map[string]*money `json:"odd key"`
		Head  *node             `json:"head"`
	}
	types := schema.NewTypeScript(schema.TypeScriptOptions{})
	equal(t, types.Type(inputOf[order](t).Schema, ""), `{
  /** @integer */
  id: number | bigint;
  /** @integer @minimum 0 @maximum 9 */
  small?: number;
  /** Ends a comment: *\/ @default ["a"] */
  modes?: ("a" | "b")[];
  "odd key": { [key: string]: string | null };
  head?: Node;
}`)
	equal(t, strings.Join(types.Definitions(""), "\n"), "type Node = { next?: Node };")
}

func TestAPatternInGoOnlySyntaxIsPublishedInSharedSyntax(t *testing.T) {
	type word struct {
		Word string `json:"word" pattern:"(?i)\\Aok\\-[[:digit:]]+\\z"`
	}
	published := regexp.MustCompile(`"pattern":"(.*?)"`).FindStringSubmatch(string(inputOf[word](t).JSON()))[1]
	for _, goOnly := range []string{`(?i)`, `\\A`, `\\z`, `[:`, `\\-`} {
		if strings.Contains(published, goOnly) {
			t.Errorf("%s still has %s", published, goOnly)
		}
	}
	pattern := regexp.MustCompile(strings.ReplaceAll(published, `\\`, `\`))
	if !pattern.MatchString("Ok-12") || pattern.MatchString("ok-") || pattern.MatchString("nok-1") {
		t.Errorf("%s has another meaning", published)
	}
}

func TestAnExampleFitsItsSchema(t *testing.T) {
	type form struct {
		SKU   string        `json:"sku" pattern:"^[A-Z]{3}-[0-9]{4}$"`
		Email string        `json:"email" format:"email"`
		Long  string        `json:"long" minLength:"8"`
		Count int           `json:"count" exclusiveMinimum:"10"`
		Share float64       `json:"share" exclusiveMinimum:"0" exclusiveMaximum:"1"`
		When  time.Time     `json:"when"`
		Wait  time.Duration `json:"wait"`
		Price money         `json:"price"`
		Data  []byte        `json:"data"`
		Nodes []node        `json:"nodes" minItems:"2"`
		Note  string        `json:"note,omitempty" example:"hello"`
	}
	in := inputOf[form](t)
	if value, err := in.Decode(in.Example(), schema.DecodeOptions{}); err != nil || value.Note != "hello" {
		t.Errorf("%s: %v", in.Example(), err)
	}
}

func refusedInput[T any]() error {
	_, err := schema.InputOf[T]()
	return err
}

type endless struct {
	Next *endless `json:"next" default:"{}"`
}

type (
	Window    struct{ Size int }
	twoChecks struct {
		span
		Window
	}
	selfReading struct {
		Zip string `pattern:"^[0-9]{5}$"`
	}
)

func (Window) Check() []schema.Problem          { return nil }
func (*selfReading) UnmarshalJSON([]byte) error { return nil }

type misshapen int

func (misshapen) Shape() schema.Shape { return schema.Like[string]("") }

func TestATypeThatCannotWorkIsRefusedWithItsFieldAndTheFix(t *testing.T) {
	for want, err := range map[string]error{
		"oneChanInt.V: chan int has no JSON form; change the type":   refusedInput[one[chan int]](),
		"V: JSON cannot be read into the interface io.Reader; use a": refusedInput[one[io.Reader]](),
		"V: bool cannot be a JSON key; use a":                        refusedInput[one[map[bool]int]](),
		"endless.Next: its default {} does not fit":                  refusedInput[endless](),
		"misshapen: its Shape is like string":                        refusedInput[one[misshapen]](),
		"A: tag minLength: it is for a string, which int is not": refusedInput[struct {
			A int `minLength:"1"`
		}](),
		"A: tag maximum: 300 must be between 0 and 255": refusedInput[struct {
			A uint8 `maximum:"300"`
		}](),
		"A: tag pattern: error parsing regexp": refusedInput[struct {
			A string `pattern:"(?=a)"`
		}](),
		`A: its default "c" does not fit: must be one of "a", "b"`: refusedInput[struct {
			A string `enum:"a,b" default:"c"`
		}](),
		"A: the tag minlength would be ignored; spell it minLength": refusedInput[struct {
			A string `minlength:"1"`
		}](),
		`A: tag format: "emial" would check nothing; did you mean "email"?`: refusedInput[struct {
			A string `format:"emial"`
		}](),
		"A: the tag readOnly is not supported; use separate": refusedInput[struct {
			A string `readOnly:"true"`
		}](),
		"A: the tag query is not supported": refusedInput[struct {
			A string `query:"a"`
		}](),
		"A: tag format: a time.Time has one form": refusedInput[struct {
			A time.Time `format:"date"`
		}](),
		"twoChecks.span: its Check could not be run":                                             refusedInput[twoChecks](),
		"Window: its Check could not be run":                                                     refusedInput[struct{ *Window }](),
		"selfReading reads its own JSON, so its fields' tags would check nothing":                refusedInput[one[selfReading]](),
		"points to a Nullable":                                                                   refusedInput[one[*schema.Nullable[int]]](),
		"oneBuilder.V: strings.Builder: Go struct has no exported fields; correct its json tags": refusedInput[one[strings.Builder]](),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("\n got %v\nwant %s", err, want)
		}
	}
}

func Example() {
	type Search struct {
		Query string `json:"query" minLength:"1"`
		Limit int    `json:"limit" default:"10" maximum:"100"`
	}
	input, err := schema.InputOf[Search]()
	if err != nil {
		panic(err)
	}
	fmt.Println(input.Decode([]byte(`{"query": "rats"}`), schema.DecodeOptions{}))
	_, err = input.Decode([]byte(`{"qeury": "rats", "limit": 500}`), schema.DecodeOptions{})
	fmt.Println(err)
	// Output:
	// {rats 10} <nil>
	// /qeury is not a known field; did you mean "query"?; /limit must be at most 100; /query is required
}
