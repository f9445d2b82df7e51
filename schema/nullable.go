package schema

import (
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Nullable is a field that tells absent, null and a value apart, so that an update can clear it.
// The zero value is absent. In output, tag it omitzero, or absent is written as null.
type Nullable[T any] struct {
	Present bool // The key was there.
	Null    bool // Its value was null.
	Value   T
}

// The indexes of Nullable's fields.
const (
	nullablePresent = iota
	nullableNull
	nullableValue
)

// Some returns a Nullable that holds value.
func Some[T any](value T) Nullable[T] { return Nullable[T]{Present: true, Value: value} }

// Null returns a Nullable that is present and null.
func Null[T any]() Nullable[T] { return Nullable[T]{Present: true, Null: true} }

// Get returns the value, and whether there is one.
func (n Nullable[T]) Get() (T, bool) { return n.Value, n.Present && !n.Null }

// IsZero reports whether the field is absent.
func (n Nullable[T]) IsZero() bool { return !n.Present }

// MarshalJSONTo writes the value, or null.
func (n Nullable[T]) MarshalJSONTo(tokens *jsontext.Encoder) error {
	if value, ok := n.Get(); ok {
		return json.MarshalEncode(tokens, &value)
	}
	return tokens.WriteToken(jsontext.Null)
}

// UnmarshalJSONFrom reads a value or null.
func (n *Nullable[T]) UnmarshalJSONFrom(tokens *jsontext.Decoder) error {
	*n = Nullable[T]{Present: true, Null: tokens.PeekKind() == 'n'}
	if n.Null {
		return tokens.SkipValue()
	}
	return json.UnmarshalDecode(tokens, &n.Value)
}

func isNullable(t reflect.Type) bool {
	return t.PkgPath() == reflect.TypeFor[Schema]().PkgPath() && strings.HasPrefix(t.Name(), "Nullable[")
}
