package schema

import (
	"reflect"
	"slices"
)

// Within describes an object whose one field, name, is s.
func (s *Schema) Within(name string) *Schema {
	return s.withFields([]*Field{{Name: name, Required: true, Schema: s}})
}

// Without describes a struct less some of its fields.
func (s *Schema) Without(names ...string) *Schema {
	if len(names) == 0 {
		return s
	}
	less := s.withFields(slices.DeleteFunc(slices.Clone(s.fields), func(f *Field) bool { return slices.Contains(names, f.Name) }))
	less.rest, less.key, less.elem = s.rest, s.key, s.elem
	return less
}

// withFields makes a struct that has no Go type of its own, so it can be published but not decoded.
func (s *Schema) withFields(fields []*Field) *Schema {
	made := &shape{form: formStruct, goType: reflect.TypeFor[struct{}](), output: s.output, fields: fields, byName: map[string]int{}}
	for i, f := range fields {
		made.byName[f.Name] = i
	}
	return &Schema{shape: made}
}
