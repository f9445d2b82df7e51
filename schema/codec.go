package schema

import (
	"cmp"
	"reflect"

	"github.com/ratstack/ratstack/internal/rawjson"
)

// An Input is the schema of a T that callers send.
type Input[T any] struct{ *Schema }

// InputOf returns T's input schema, or says which fields cannot work and how to mend them.
func InputOf[T any]() (Input[T], error) {
	s, err := compile(reflect.TypeFor[T](), false)
	return Input[T]{s}, err
}

// DecodeOptions bound an input, and say what is known of its sender. The zero value works.
type DecodeOptions struct {
	// MaxDepth is how deep lists and objects may nest: [DefaultDepth] by default.
	MaxDepth int
	// FromFloats means that a number with a fraction or an exponent was a float64 to the sender.
	// Past 2^53 it may have been rounded, so no integer takes it.
	FromFloats bool
}

// DefaultDepth is the default for [DecodeOptions.MaxDepth].
const DefaultDepth = 256

// Decode validates data and returns its value, with defaults. For a struct, no data and null
// both count as {}. The error is [Problems] or a [TooDeepError]. The value shares no memory with data.
func (in Input[T]) Decode(data []byte, options DecodeOptions) (T, error) {
	if in.form == formStruct {
		data = rawjson.OrEmptyObject(data)
	}
	var value T
	options.MaxDepth = cmp.Or(options.MaxDepth, DefaultDepth)
	err := in.walk(data, reflect.ValueOf(&value).Elem(), options, 0)
	return value, err
}

// Encode writes a value for Decode to read. It leaves out an optional field that is nil or zero, unless
// the field has a default and allows that zero: then the zero is a value, whatever its json tag says.
func (in Input[T]) Encode(value T) ([]byte, error) { return in.encode(reflect.ValueOf(&value).Elem()) }

// Defaults returns a T with every default set.
func (in Input[T]) Defaults() T {
	var value T
	_ = in.fillDefaults(reflect.ValueOf(&value).Elem(), 0) // InputOf has checked each default.
	return value
}

// An Output is the schema of a T that handlers return.
type Output[T any] struct{ *Schema }

// OutputOf returns T's output schema, or says which fields cannot work and how to mend them.
func OutputOf[T any]() (Output[T], error) {
	s, err := compile(reflect.TypeFor[T](), true)
	return Output[T]{s}, err
}

// Encode writes value, and fails if it breaks its own constraints. A float past 2^53 is
// written with a fraction, so that a reader with no schema can tell it from an exact integer.
func (out Output[T]) Encode(value T) ([]byte, error) {
	return out.encode(reflect.ValueOf(&value).Elem())
}

// Decode reads what Encode wrote. It ignores unknown fields and checks no constraint,
// so that a client outlives changes to its server.
func (out Output[T]) Decode(data []byte) (T, error) {
	var value T
	err := unmarshal(data, &value)
	return value, err
}
