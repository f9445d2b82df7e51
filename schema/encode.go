package schema

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// An encoder writes outputs with the library, and does no more than their type calls for.
type encoder struct {
	schema  *Schema
	checked bool // Something in it can be wrong, or needs marking.
	options json.Options
}

func newEncoder(s *Schema) encoder {
	e := encoder{schema: s, options: json.Deterministic(true)}
	for part := range s.All() {
		e.checked = e.checked || part.form == formFloat || part.form == formCustom && part.Kind() != Any ||
			slices.ContainsFunc(part.constraints, func(c constraint) bool { return c.holds != nil })
		// Custom marshalers cost the library a look-up for each value.
		if part.form == formAny || part.form == formCustom || part.goType == reflect.TypeFor[time.Duration]() {
			e.options = options()
		}
	}
	return e
}

func (e encoder) encode(pointer any) ([]byte, error) {
	data, err := json.Marshal(pointer, e.options)
	if err != nil || !e.checked {
		return data, err
	}
	w := newWalker(data, math.MaxInt)
	defer w.release()
	if err := w.run(e.schema, reflect.Value{}); err != nil {
		return nil, fmt.Errorf("the output breaks its schema: %w", err)
	}
	return withFractions(data, w.bareFloats), nil
}

func withFractions(data []byte, ends []int) []byte {
	if ends == nil {
		return data
	}
	marked, start := make([]byte, 0, len(data)+len(".0")*len(ends)), 0
	for _, end := range ends {
		marked, start = append(append(marked, data[start:end]...), ".0"...), end
	}
	return append(marked, data[start:]...)
}
