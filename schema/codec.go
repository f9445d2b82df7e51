package schema

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/internal/rawjson"
)

// An Input is the schema of a T that callers send.
type Input[T any] struct{ *Schema }

// InputOf returns T's input schema, or says which fields cannot work and how to mend them.
func InputOf[T any]() (Input[T], error) {
	s, err := compile(reflect.TypeFor[T](), false)
	return Input[T]{s}, err
}

// Decode validates data and returns its value, with defaults. For a struct, no data and null
// both count as {}. The error is [Problems] or a [TooDeepError]. The value shares no memory with data.
func (in Input[T]) Decode(data []byte, maxDepth int) (T, error) {
	if in.form == formStruct {
		data = rawjson.OrEmptyObject(data)
	}
	var value T
	w := newWalker(data, maxDepth)
	err := w.run(in.Schema, reflect.ValueOf(&value).Elem())
	w.release()
	return value, err
}

// Encode writes a value for Decode to read. It leaves out an optional field that is nil,
// or whose zero value would break its constraints, so that the field's default applies.
func (in Input[T]) Encode(value T) ([]byte, error) {
	data, err := marshal(&value)
	if err != nil {
		return nil, err
	}
	return in.prune(data, reflect.ValueOf(&value).Elem()), nil
}

// Defaults returns a T with every default set.
func (in Input[T]) Defaults() T {
	var value T
	_ = in.fillDefaults(reflect.ValueOf(&value).Elem(), 0) // InputOf has checked each default.
	return value
}

// An Output is the schema of a T that handlers return.
type Output[T any] struct {
	*Schema
	checked bool // Something in it can be wrong, or needs marking.
	options json.Options
}

// OutputOf returns T's output schema, or says which fields cannot work and how to mend them.
func OutputOf[T any]() (Output[T], error) {
	s, err := compile(reflect.TypeFor[T](), true)
	if err != nil {
		return Output[T]{}, err
	}
	out := Output[T]{Schema: s, options: json.Deterministic(true)}
	for part := range s.All() {
		out.checked = out.checked || part.form == formFloat || part.form == formCustom && part.Kind() != Any ||
			slices.ContainsFunc(part.constraints, func(c constraint) bool { return c.holds != nil })
		// Custom marshalers cost the library a look-up for each value, so only types that may need them get them.
		if part.form == formAny || part.form == formCustom || part.goType == reflect.TypeFor[time.Duration]() {
			out.options = options()
		}
	}
	return out, nil
}

// Encode writes value, and fails if it breaks its own constraints. A float past 2^53 is
// written with a fraction, so that a reader with no schema can tell it from an exact integer.
func (out Output[T]) Encode(value T) ([]byte, error) {
	data, err := json.Marshal(&value, out.options)
	if err != nil || !out.checked {
		return data, err
	}
	w := newWalker(data, math.MaxInt)
	defer w.release()
	if err := w.run(out.Schema, reflect.Value{}); err != nil {
		return nil, fmt.Errorf("the output breaks its schema: %w", err)
	}
	return withFractions(data, w.bareFloats), nil
}

// Decode reads what Encode wrote. It ignores unknown fields and checks no constraint,
// so that a client outlives changes to its server.
func (out Output[T]) Decode(data []byte) (T, error) {
	var value T
	err := unmarshal(data, &value)
	return value, err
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

func marshal(value any) ([]byte, error) { return json.Marshal(value, options()) }

func unmarshal(data []byte, into any) error { return json.Unmarshal(data, into, options()) }

// options fill the library's gaps: it has no form for a duration, and rounds big integers in an any.
var options = sync.OnceValue(func() json.Options {
	return json.JoinOptions(
		json.Deterministic(true),
		json.WithMarshalers(json.MarshalToFunc(func(tokens *jsontext.Encoder, d time.Duration) error {
			return tokens.WriteToken(jsontext.String(d.String()))
		})),
		json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(readDuration), json.UnmarshalFromFunc(readAnyNumber))),
	)
})

func readDuration(tokens *jsontext.Decoder, into *time.Duration) error {
	token, err := tokens.ReadToken()
	if err == nil && token.Kind() != 'n' {
		*into, err = time.ParseDuration(token.String())
	}
	return err
}

func readAnyNumber(tokens *jsontext.Decoder, into *any) error {
	if tokens.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	literal, err := tokens.ReadValue()
	if err == nil {
		*into, err = exactNumber(literal)
	}
	return err
}
