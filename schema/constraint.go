package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/internal/pattern"
	"github.com/ratstack/ratstack/internal/rawjson"
)

// A constraint is one JSON Schema keyword together with its check, so the two cannot drift apart.
type constraint struct {
	keyword string
	value   jsontext.Value
	message string
	holds   func(*measure) bool // nil when reading the Go type already enforces it.
	choices []jsontext.Value
}

// A measure is what the walk learned of one value. The walker and the writer each reuse one,
// since copying it to each check would cost more than the checks.
type measure struct {
	text    []byte // A string's content, or a boolean's literal.
	integer integer
	float   float64
	count   int
	repeats bool
}

func (s *Schema) constrain(keyword string, value jsontext.Value, message string, holds func(*measure) bool) {
	s.constraints = append(s.constraints, constraint{keyword: keyword, value: value, message: message, holds: holds})
}

func (s *Schema) publish(keyword string, value jsontext.Value) { s.constrain(keyword, value, "", nil) }

func (s *Schema) needs(kind Kind) error {
	if s.Kind() != kind {
		return fmt.Errorf("it is for %s, which %s is not; remove it", article(kind), s.goType)
	}
	return nil
}

func (s *Schema) addPattern(keyword, text string) error {
	compiled, err := pattern.Compile(text)
	if err != nil {
		return fmt.Errorf("%w; write it in the syntax of Go's regexp package", err)
	}
	s.constrain(keyword, rawjson.String(text), "must match "+text, func(m *measure) bool { return compiled.Match(m.text) })
	return s.needs(String)
}

// addCount handles the least and the most of characters, items and properties.
func (s *Schema) addCount(keyword, text string) error {
	limit, err := strconv.Atoi(text)
	if err != nil || limit < 0 || limit == math.MaxInt {
		return errors.New("write a whole number, 0 or more")
	}
	kind, unit, count := Array, "item", func(m *measure) int { return m.count }
	switch keyword[len("min"):] {
	case "Length":
		kind, unit, count = String, "character", func(m *measure) int { return countUpTo(limit+1, m.text) }
	case "Properties":
		kind, unit = Object, "key"
	}
	if limit != 1 {
		unit += "s"
	}
	side, holds := "least", func(m *measure) bool { return count(m) >= limit }
	if strings.HasPrefix(keyword, "max") {
		side, holds = "most", func(m *measure) bool { return count(m) <= limit }
	}
	if keyword == "maxItems" {
		s.maxItems = min(cmp.Or(s.maxItems, limit), limit)
	}
	s.constrain(keyword, []byte(strconv.Itoa(limit)), fmt.Sprintf("must have at %s %d %s", side, limit, unit), holds)
	return s.needs(kind)
}

// countUpTo counts code points, but reads no further into a long text than it takes to reach enough.
func countUpTo(enough int, text []byte) int {
	if len(text)/utf8.UTFMax > enough {
		return enough
	}
	return utf8.RuneCount(text)
}

func (s *Schema) addBound(keyword, text string) error {
	bound, err := s.measureLiteral(text)
	if err != nil {
		return err
	}
	words, wrongSide, inclusive := "at least", -1, true
	switch keyword {
	case "maximum":
		words, wrongSide = "at most", +1
	case "exclusiveMinimum":
		words, inclusive = "greater than", false
	case "exclusiveMaximum":
		words, wrongSide, inclusive = "less than", +1, false
	}
	s.constrain(keyword, []byte(text), "must be "+words+" "+text, func(m *measure) bool {
		side := m.compare(&bound)
		return side != wrongSide && (inclusive || side != 0)
	})
	return nil
}

func (s *Schema) addMultiple(keyword, text string) error {
	step, err := s.measureLiteral(text)
	if err != nil {
		return err
	}
	if step.compare(&measure{}) <= 0 {
		return errors.New("write a number above 0")
	}
	holds := func(m *measure) bool { return m.integer.abs%step.integer.abs == 0 }
	if s.form == formFloat {
		// In decimal, as it was typed: 19.99 is no multiple of 0.01 in binary.
		exact := func(m *measure) *big.Rat {
			r, _ := new(big.Rat).SetString(strconv.FormatFloat(m.float, 'e', -1, s.goType.Bits()))
			return r
		}
		divisor := exact(&step)
		holds = func(m *measure) bool { return new(big.Rat).Quo(exact(m), divisor).IsInt() }
	}
	s.constrain(keyword, []byte(text), "must be a multiple of "+text, holds)
	return nil
}

func (s *Schema) addEnum(values []jsontext.Value) error {
	if !s.Kind().IsScalar() {
		return fmt.Errorf("an enum is for strings, numbers and booleans, which %s is not; remove it", s.goType)
	}
	if len(values) == 0 {
		return errors.New("the enum is empty; list its values")
	}
	texts, numbers, shown := map[string]bool{}, map[numberKey]bool{}, make([]string, len(values))
	for i, value := range values {
		if err := s.accepts(value); err != nil {
			return fmt.Errorf("the value %w", err)
		}
		number, _ := s.measureLiteral(rawjson.Text(value)) // Only numbers use it, and accepts has passed them.
		texts[rawjson.Text(value)], numbers[number.key()], shown[i] = true, true, string(value)
	}
	holds := func(m *measure) bool { return texts[string(m.text)] }
	if s.Kind() == Integer || s.Kind() == Number {
		holds = func(m *measure) bool { return numbers[m.key()] }
	}
	const mostShown = 20
	if len(shown) > mostShown {
		shown = append(shown[:mostShown], fmt.Sprintf("and %d more", len(shown)-mostShown))
	}
	s.constrain("enum", rawjson.Array(values...), "must be one of "+strings.Join(shown, ", "), holds)
	s.constraints[len(s.constraints)-1].choices = values
	return nil
}

func article(kind Kind) string {
	switch kind {
	case Array:
		return "a list"
	case Integer, Object:
		return "an " + string(kind)
	}
	return "a " + string(kind)
}
