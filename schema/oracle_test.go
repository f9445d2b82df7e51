package schema

import (
	"bytes"
	"encoding/base64"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/ratstack/ratstack/internal/rawjson"
	"github.com/ratstack/ratstack/internal/seeded"
)

// oracle judges JSON by a published schema alone.
func oracle(t rapid.TB, published []byte) func(value string) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(published))
	if err != nil {
		t.Fatalf("%v in %s", err, published)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	compiler.AssertContent()
	compiler.RegisterContentEncoding(&jsonschema.Decoder{Name: "base64", Decode: base64.StdEncoding.DecodeString})
	if err := compiler.AddResource("mem:published", document); err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile("mem:published")
	if err != nil {
		t.Fatalf("%v in %s", err, published)
	}
	return func(value string) error {
		instance, err := jsonschema.UnmarshalJSON(strings.NewReader(value))
		if err != nil {
			return err
		}
		return compiled.Validate(instance)
	}
}

func drawSchema(t *rapid.T, output bool) (generated, *Schema) {
	g := drawStruct(t, 3)
	s, err := compile(g.goType, output)
	if err != nil && strings.Contains(err.Error(), "does not fit") {
		return drawSchema(t, output) // The tags drawn contradict each other, which is rightly refused.
	} else if err != nil {
		t.Fatal(err)
	}
	return g, s
}

// A tally fails a property whose cases nearly all fall on one side, and so prove little.
type tally map[bool]int

func (counts tally) check(t *testing.T) {
	if total := counts[true] + counts[false]; !t.Failed() && min(counts[true], counts[false]) < total/10 {
		t.Errorf("%d valid and %d invalid cases", counts[true], counts[false])
	}
}

func TestTheValidatorAgreesWithItsPublishedSchema(t *testing.T) {
	counts := tally{}
	seeded.Check(t, func(t *rapid.T) {
		for range 8 {
			g, s := drawSchema(t, false)
			judge := oracle(t, s.JSON())
			for range 8 {
				value := g.value(t)
				ours, theirs := s.read([]byte(value.sent), reflect.New(g.goType).Elem(), 0), judge(value.seen)
				if counts[ours == nil]++; (ours == nil) != (theirs == nil) {
					t.Fatalf("%s\nagainst %s\nwe say: %v\nthe oracle says: %v", value.sent, s.JSON(), ours, theirs)
				}
			}
		}
	})
	counts.check(t)
}

func TestAnOutputIsWrittenAsByTheLibraryExactlyWhenItFitsItsSchema(t *testing.T) {
	counts := tally{}
	seeded.Check(t, func(t *rapid.T) {
		for range 8 {
			g, s := drawSchema(t, true)
			judge := oracle(t, s.JSON())
			for range 4 {
				value := reflect.New(g.goType)
				fill(t, value.Elem(), 5)
				written, _ := json.Marshal(value.Interface(), json.Deterministic(true), json.WithMarshalers(json.MarshalToFunc(writeDuration)))
				own, ours := s.encode(value.Elem())
				if ours == nil && !bytes.Equal(bytes.ReplaceAll(own, []byte("0000.0"), []byte("0000")), written) {
					t.Fatalf("we wrote %s\nthe library %s", own, written)
				}
				theirs := judge(string(written))
				if counts[ours == nil]++; (ours == nil) != (theirs == nil) {
					t.Fatalf("%s\nagainst %s\nwe say: %v\nthe oracle says: %v", written, s.JSON(), ours, theirs)
				}
			}
		}
	})
	counts.check(t)
}

// What a client writes, the server must read as the library itself would, but for the defaults.
func TestTheWalkFillsValuesAsTheLibraryDoes(t *testing.T) {
	counts := tally{}
	seeded.Check(t, func(t *rapid.T) {
		for range 8 {
			g, s := drawSchema(t, false)
			value, ours, theirs := reflect.New(g.goType), reflect.New(g.goType), reflect.New(g.goType)
			fill(t, value.Elem(), 5)
			written, err := s.encode(value.Elem())
			if err != nil {
				t.Fatal(err)
			}
			valid := s.read(written, ours.Elem(), 0) == nil
			if counts[valid]++; !valid || strings.Contains(g.goType.String(), "default:") {
				continue
			}
			if err := unmarshal(written, theirs.Interface()); err != nil || !reflect.DeepEqual(ours.Interface(), theirs.Interface()) {
				t.Fatalf("%s\nwe read %#v\nthe library read %#v (%v)", written, ours.Elem(), theirs.Elem(), err)
			}
		}
	})
	counts.check(t)
}

func TestSchemasSuitTheStrictestClients(t *testing.T) {
	var check func(t *rapid.T, schema jsontext.Value)
	check = func(t *rapid.T, schema jsontext.Value) {
		o := rawjson.Members(schema)
		kind := o.Get("type")
		if schema.Kind() != '{' || kind != nil && kind.Kind() != '"' || string(kind) == `"array"` && o.Get("items") == nil ||
			isBigInteger(o.Get("minimum")) || isBigInteger(o.Get("maximum")) {
			t.Fatalf("a strict client would refuse %s", schema)
		}
		if ref := o.Get("$ref"); ref != nil && string(ref) != `"#/$defs/Tree"` {
			t.Fatalf("%s is no recursive type", ref)
		}
		children := append(rawjson.Items(o.Get("anyOf")), o.Get("items"), o.Get("additionalProperties"))
		for _, member := range append(rawjson.Members(o.Get("properties")), rawjson.Members(o.Get("$defs"))...) {
			children = append(children, member.Value)
		}
		for _, child := range children {
			if child != nil && string(child) != "false" {
				check(t, child)
			}
		}
	}
	seeded.Check(t, func(t *rapid.T) {
		_, s := drawSchema(t, rapid.Bool().Draw(t, "output"))
		check(t, s.JSON())
	})
}

type fuzzed struct {
	Text   string          `json:"text,omitempty" maxLength:"5" pattern:"^[^b]"`
	Count  int8            `json:"count" default:"1" minimum:"-5"`
	Flag   *bool           `json:"flag"`
	Tags   []string        `json:"tags,omitempty" uniqueItems:"true" maxItems:"3"`
	Levels map[code]level  `json:"levels,omitempty"`
	Tree   *tree           `json:"tree"`
	Patch  Nullable[uint8] `json:"patch"`
	Raw    jsontext.Value  `json:"raw,omitempty"`
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		`{"text":"a\u00e9","count":2e0,"flag":true,"tags":["a","b"],"levels":{"ab":1},"patch":null,"raw":[{"a":1e400}]}`,
		`{"tree":{"name":"a","children":[{"name":"b"}]},"tags":["a","\u0061"]}`,
		`{"count":1,"count":2,"Text":[[[]]],"text":"\ud800"}`, `{"raw":{"a":1,"a":2}} x`, `{"levels":{"a":`, "\ufeffnull",
	} {
		f.Add([]byte(seed))
	}
	in, err := InputOf[fuzzed]()
	if err != nil {
		f.Fatal(err)
	}
	judge := oracle(f, in.JSON())
	f.Fuzz(func(t *testing.T, data []byte) {
		original := bytes.Clone(data)
		value, err := in.Decode(data, DecodeOptions{MaxDepth: 16})
		if !bytes.Equal(data, original) {
			t.Fatal("Decode changed its input")
		}
		if problems, ok := err.(Problems); ok && (len(problems) == 0 || len(problems) > MaxProblems || !jsontext.Pointer(problems[0].Path).IsValid()) { //nolint:errorlint // Decode wraps nothing.
			t.Fatalf("%q gives the problems %#v", data, problems)
		}
		if err != nil {
			return
		}
		if !jsontext.Value(rawjson.OrEmptyObject(data)).IsValid() {
			t.Fatalf("%q is accepted, and is not strict JSON", data)
		}
		written, err := in.Encode(value)
		if err != nil {
			t.Fatalf("%q is read, and cannot be written: %v", data, err)
		}
		if err := judge(string(written)); err != nil {
			t.Fatalf("%q is read as %s, which breaks the schema: %v", data, written, err)
		}
	})
}
