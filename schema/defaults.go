package schema

import (
	"fmt"
	"reflect"
	"slices"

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
		if v, reachable := existingField(parent, f.index); reachable {
			return s.fillDefaults(v, nesting)
		}
	}
	return nil
}

// fillsWhenAbsent reports whether fillDefault could make anything but a zero of it.
func (s *Schema) fillsWhenAbsent() bool {
	return s.fallback != nil || s.form == formStruct && slices.ContainsFunc(s.fields, func(f *Field) bool { return f.Schema.fillsWhenAbsent() })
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
	return s.walk(data, v, DecodeOptions{MaxDepth: rawjson.AnyDepth}, defaulting)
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
