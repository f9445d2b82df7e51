package schema

import (
	"bytes"
	"encoding"
	"encoding/base64"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/internal/naming"
	"github.com/ratstack/ratstack/internal/rawjson"
)

// The "duration" format means ISO 8601, so Go's form is published as a pattern.
const durationPattern = `^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`

// wellKnown handles the types whose JSON does not follow from their kind or methods.
func (c *compiler) wellKnown(s *Schema, where string) bool {
	switch t := s.goType; {
	case t == reflect.TypeFor[time.Time]():
		c.text(s, `must be a date and time such as "2006-01-02T15:04:05Z"`, func(text []byte, into reflect.Value) error {
			return json.Unmarshal(rawjson.String(string(bytes.ToUpper(text))), into.Addr().Interface())
		})
		s.publish("format", rawjson.String("date-time"))
	case t == reflect.TypeFor[time.Duration]():
		c.text(s, `must be a duration such as "1m30s"`, func(text []byte, into reflect.Value) error {
			duration, err := time.ParseDuration(string(text))
			into.SetInt(int64(duration))
			return err
		})
		s.publish("pattern", rawjson.String(durationPattern))
	case isNullable(t):
		c.wrap(s, formNullable, t.Field(nullableValue).Type, where)
	default:
		return false
	}
	return true
}

// selfCoding handles the types with JSON or text methods, in the library's order of preference.
func (c *compiler) selfCoding(s *Schema, where string) bool {
	t := s.goType
	hasJSON := implements[json.Unmarshaler](t) || implements[json.UnmarshalerFrom](t)
	hasText := implements[encoding.TextUnmarshaler](t)
	if c.output {
		hasJSON = implements[json.Marshaler](t) || implements[json.MarshalerTo](t)
		hasText = implements[encoding.TextMarshaler](t) || implements[encoding.TextAppender](t)
	}
	switch {
	case hasJSON:
		wire := wireType(t, hasText)
		if wire == t || wire == reflect.PointerTo(t) {
			c.refuse(where, fmt.Errorf("%s cannot be like itself; give schema.Like the type that it is written as", t))
			return true
		}
		c.wrap(s, formCustom, wire, where)
		s.expect = invalidMessage(t)
		c.samples = append(c.samples, func() { c.refuse(where, vetCustom(s)) })
	case hasText:
		c.text(s, invalidMessage(t), func(text []byte, into reflect.Value) error {
			return into.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText(text)
		})
	}
	return hasJSON || hasText
}

// vetCustom refuses rules that an input type's own UnmarshalJSON would leave without effect.
func vetCustom(s *Schema) error {
	if s.output {
		return nil
	}
	if !implements[Shaper](s.goType) && hasRules(s.goType) {
		return fmt.Errorf("%s reads its own JSON, so its fields' tags would check nothing; give it a Shape that is like a plain struct with those tags", s.goType)
	}
	for part := range s.elem.All() {
		if slices.ContainsFunc(part.fields, func(f *Field) bool { return f.Schema.fallback != nil }) {
			return fmt.Errorf("%s reads its own JSON, so the defaults in its Shape would not be set; use omitzero, and set them in its UnmarshalJSON", s.goType)
		}
	}
	return nil
}

// wireType is the plain type whose JSON a type with JSON methods writes, or any when nothing says.
func wireType(t reflect.Type, hasText bool) reflect.Type {
	if shaper, ok := reflect.New(t).Interface().(Shaper); ok {
		return shaper.Shape().like
	}
	samples, _ := ownEnum(t) // Its error is reported with the type's other rules.
	if samples == nil && hasText && zeroJSON(t).Kind() == '"' {
		return reflect.TypeFor[string]()
	}
	all := func(kind jsontext.Kind) bool {
		return samples != nil && !slices.ContainsFunc(samples, func(v jsontext.Value) bool { return v.Kind() != kind })
	}
	switch {
	case all('"'):
		return reflect.TypeFor[string]()
	case all('0'):
		return reflect.TypeFor[float64]()
	}
	return reflect.TypeFor[any]()
}

// zeroJSON is what the zero value writes, or nil for a type that has no usable zero value.
func zeroJSON(t reflect.Type) (written jsontext.Value) {
	defer func() { _ = recover() }()
	written, _ = marshal(reflect.New(t).Interface())
	return written
}

func (c *compiler) base64(s *Schema) {
	t, expect := s.goType, "must be base64 text, with padding"
	if t.Kind() == reflect.Array {
		expect = fmt.Sprintf("must be %d bytes as base64 text, with padding", t.Len())
		length := []byte(strconv.Itoa(base64.StdEncoding.EncodedLen(t.Len())))
		s.publish("minLength", length)
		s.publish("maxLength", length)
	}
	s.publish("contentEncoding", rawjson.String("base64"))
	c.text(s, expect, func(text []byte, into reflect.Value) error {
		decoded, err := base64.StdEncoding.AppendDecode([]byte{}, text)
		switch {
		case t.Kind() == reflect.Slice:
			into.SetBytes(decoded)
		case len(decoded) == t.Len():
			copy(into.Bytes(), decoded)
		default:
			return errors.New("wrong length")
		}
		return err
	})
}

func (c *compiler) text(s *Schema, expect string, parse func([]byte, reflect.Value) error) {
	s.form = formText
	if !c.output {
		s.expect, s.parse = expect, parse
	}
}

// invalidMessage stands in for a parser's own error, which may quote the value.
func invalidMessage(t reflect.Type) string { return "must be a valid " + naming.Type(t) }

func implements[I any](t reflect.Type) bool {
	return t.Kind() != reflect.Pointer && t.Kind() != reflect.Interface && reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}
