package schema

import "reflect"

// omits reports whether a field that has been written as this JSON is to be left out.
//
// An output follows omitempty. An input leaves out an optional zero, unless it is
// a value that the field allows and the field's default would replace it.
func (f *Field) omits(v reflect.Value, written []byte) bool {
	return !f.Required && f.omitsOptional(v, written)
}

func (f *Field) omitsOptional(v reflect.Value, written []byte) bool {
	if f.Schema.output {
		return f.omitsEmpty && isEmpty(written)
	}
	if !v.IsZero() {
		return false
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		return true
	}
	return !f.Schema.fillsWhenAbsent() || f.Schema.keepsNull() || f.Schema.accepts(written) != nil
}

func isEmpty(written []byte) bool {
	switch string(written) {
	case "null", `""`, "[]", "{}":
		return true
	}
	return false
}

// zeroTest is what omitzero asks of a type: its IsZero method, if it has one.
func zeroTest(t reflect.Type) func(reflect.Value) bool {
	type zeroer interface{ IsZero() bool }
	switch {
	case implements[zeroer](t):
		return func(v reflect.Value) bool { return v.Addr().Interface().(zeroer).IsZero() }
	case t.Implements(reflect.TypeFor[zeroer]()): // A pointer or an interface.
		return func(v reflect.Value) bool {
			return v.IsNil() || v.Elem().Kind() == reflect.Pointer && v.Elem().IsNil() || v.Interface().(zeroer).IsZero()
		}
	}
	return reflect.Value.IsZero
}
