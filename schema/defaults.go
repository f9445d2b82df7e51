package schema

import (
	"fmt"
	"math"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/internal/rawjson"
)

// mostNestedDefaults stops a default that contains itself.
const mostNestedDefaults = 32

// fillDefault gives an absent field its default. An absent struct gets the defaults of its own fields.
func (f *Field) fillDefault(parent reflect.Value, nesting int) error {
	switch s := f.Schema; {
	case f.setDefault.IsValid():
		f.in(parent).Set(f.setDefault)
	case nesting > mostNestedDefaults:
		return TooDeepError{mostNestedDefaults}
	case s.fallback != nil:
		return s.read(s.fallback, f.in(parent), nesting+1)
	case s.form == formStruct:
		// Behind a nil embedded pointer there is nothing to fill.
		if v, err := parent.FieldByIndexErr(f.index); err == nil {
			return s.fillDefaults(v, nesting)
		}
	}
	return nil
}

func (s *Schema) fillDefaults(v reflect.Value, nesting int) error {
	for _, f := range s.fields {
		if err := f.fillDefault(v, nesting); err != nil {
			return err
		}
	}
	return nil
}

// shareDefault decodes a scalar default once. Any other is decoded for each call, which may change it.
func (f *Field) shareDefault() {
	if s := f.Schema; s.fallback != nil && formBool <= s.form && s.form <= formString {
		v := reflect.New(s.goType).Elem()
		if s.read(s.fallback, v, 0) == nil {
			f.setDefault = v
		}
	}
}

// read decodes JSON that the program itself supplied, so no limit applies.
func (s *Schema) read(data []byte, v reflect.Value, defaulting int) error {
	w := newWalker(data, math.MaxInt)
	w.defaulting = defaulting
	err := w.run(s, v)
	w.release()
	return err
}

// accepts checks a value from a tag, if there is one.
func (s *Schema) accepts(value jsontext.Value) error {
	if value == nil {
		return nil
	}
	var v reflect.Value
	if !s.output {
		v = reflect.New(s.goType).Elem()
	}
	if err := s.read(value, v, 0); err != nil {
		return fmt.Errorf("%s does not fit: %w", value, err)
	}
	return nil
}

// prune removes from v's JSON the optional fields that v has left unset.
func (s *Schema) prune(data jsontext.Value, v reflect.Value) jsontext.Value {
	switch {
	case data.Kind() != '{' && data.Kind() != '[':
	case s.form == formPointer:
		return s.elem.prune(data, v.Elem())
	case s.form == formNullable:
		return s.elem.prune(data, v.Field(nullableValue))
	case s.form == formList && data.Kind() == '[':
		items := rawjson.Items(data)
		for i := range min(len(items), v.Len()) {
			items[i] = s.elem.prune(items[i], v.Index(i))
		}
		return rawjson.Array(items...)
	case s.form == formMap && data.Kind() == '{':
		members := rawjson.Members(data)
		for i, member := range members {
			if key := reflect.New(s.key.goType).Elem(); s.key.read(member.Key, key, 0) == nil && v.MapIndex(key).IsValid() {
				members[i].Value = s.elem.prune(member.Value, v.MapIndex(key))
			}
		}
		return members.JSON()
	case s.form == formStruct && data.Kind() == '{':
		return s.pruneFields(rawjson.Members(data), v).JSON()
	}
	return data
}

func (s *Schema) pruneFields(members rawjson.Object, v reflect.Value) (kept rawjson.Object) {
	for _, member := range members {
		if f := s.Field(member.Name()); f != nil {
			if value, err := v.FieldByIndexErr(f.index); err == nil {
				if member.Value = f.Schema.prune(member.Value, value); f.unset(value, member.Value) {
					continue
				}
			}
		}
		kept = append(kept, member)
	}
	return kept
}

// unset reports whether an optional field's value can only mean that nobody set it.
// A zero that the field allows is a value, and is sent.
func (f *Field) unset(v reflect.Value, written jsontext.Value) bool {
	if f.Required || !v.IsZero() {
		return false
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return true
	}
	return f.Schema.keepsNull() || f.Schema.accepts(written) != nil
}
