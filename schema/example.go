package schema

import (
	"cmp"
	"reflect"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/internal/rawjson"
)

// Example returns a small value for help and docs: the example or default if there is one,
// and otherwise one made up to fit. A struct gets its required fields and those with examples.
// A type's own parser or a [Checker] may still refuse it.
func (s *Schema) Example() jsontext.Value { return s.exampleFor("text", nil) }

func (s *Schema) exampleFor(name string, open []*shape) jsontext.Value {
	if s.example != nil {
		return s.example
	}
	if s.fallback != nil {
		return s.fallback
	}
	if s = s.core(); s.Enum() != nil {
		return s.choicesOnTheWire(s.Enum())[0]
	}
	recurs := slices.Contains(open, s.shape)
	open = append(open, s.shape)
	switch s.form {
	case formStruct:
		var object rawjson.Object
		for _, f := range s.fields {
			if !recurs && (f.Required || f.Schema.example != nil) {
				object.Add(f.Name, f.Schema.exampleFor(f.Name, open))
			}
		}
		return object.JSON()
	case formList:
		// Types that all refer to each other would otherwise give every path through them.
		if recurs || slices.Contains(open, s.elem.core().shape) || len(open) > 2 && s.elem.Recurs() {
			return rawjson.Array()
		}
		const most = 10
		count := min(max(s.count("minItems"), 1), most)
		return rawjson.Array(slices.Repeat([]jsontext.Value{s.elem.exampleFor(name, open)}, count)...)
	case formMap, formAny:
		return []byte("{}")
	case formBool:
		return []byte("true")
	}
	candidates := s.candidates(name)
	return candidates[max(0, slices.IndexFunc(candidates, func(v jsontext.Value) bool { return s.accepts(v) == nil }))]
}

// candidates suggests scalars, one of which is likely to meet all the constraints.
func (s *Schema) candidates(name string) []jsontext.Value {
	texts := []string{"1"}
	if !s.isNumber() {
		texts = []string{name, name + strings.Repeat("x", max(0, s.count("minLength")-utf8.RuneCountInString(name))), "x", "aGk="}
	}
	if s.goType == reflect.TypeFor[time.Duration]() {
		texts = []string{"1m30s"}
	}
	for _, c := range s.constraints {
		switch text := rawjson.Text(c.value); {
		case c.keyword == "pattern":
			if tree, err := syntax.Parse(text, syntax.Perl); err == nil {
				texts = append(texts, match(tree))
			}
		case c.keyword == "format":
			if i := slices.IndexFunc(formats(), func(f format) bool { return f.name == text }); i >= 0 {
				texts = slices.Insert(texts, 0, formats()[i].sample)
			}
		case s.isNumber():
			bound, _ := strconv.ParseFloat(text, 64)
			for _, nudge := range []float64{0, 1, -1, 0.5} {
				texts = append(texts, strconv.FormatFloat(bound+nudge, 'f', -1, 64))
			}
		}
	}
	values := make([]jsontext.Value, len(texts))
	for i, text := range texts {
		values[i] = s.literal(text)
	}
	return values
}

// count is the value of a keyword such as minItems, or 0.
func (s *Schema) count(keyword string) (n int) {
	for _, c := range s.constraints {
		if c.keyword == keyword {
			n, _ = strconv.Atoi(string(c.value))
		}
	}
	return n
}

// match makes up a short text that the pattern matches.
func match(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		return pickFrom(re.Rune)
	case syntax.OpAlternate, syntax.OpPlus, syntax.OpStar, syntax.OpCapture:
		return match(re.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(match(re.Sub[0]), re.Min)
	case syntax.OpConcat:
		var text strings.Builder
		for _, sub := range re.Sub {
			text.WriteString(match(sub))
		}
		return text.String()
	}
	return ""
}

func pickFrom(ranges []rune) (first string) {
	for _, preferred := range "aA1" {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= preferred && preferred <= pair[1] {
				return string(preferred)
			}
			first = cmp.Or(first, string(pair[0]))
		}
	}
	return first
}
