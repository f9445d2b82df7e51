// Package schema reads a Go type once and gives its validator, its JSON Schema and its TypeScript.
//
// A schema describes what github.com/go-json-experiment/json reads and writes for the type.
// Struct tags add constraints, and a named type adds its own through [Shaper], an Enum method
// or [Checker]. Reading and writing differ, so a type has an [Input] and an [Output] schema.
package schema

import (
	"iter"
	"reflect"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// A Kind is a JSON Schema type.
type Kind string

// The kinds of value. Any is a value of no fixed kind.
const (
	Any     Kind = ""
	Boolean Kind = "boolean"
	Integer Kind = "integer"
	Number  Kind = "number"
	String  Kind = "string"
	Array   Kind = "array"
	Object  Kind = "object"
)

// IsScalar reports whether the kind is a boolean, a number or a string.
func (k Kind) IsScalar() bool { return k != Any && k != Array && k != Object }

// A Schema describes one JSON value. It never changes, and is safe for concurrent use.
type Schema struct {
	*shape
	notes
	constraints []constraint
	unique      bool
	maxItems    int            // 0 when there is no bound.
	quoted      *regexp.Regexp // The grammar of a number that travels in a string.
}

// A Field is one member of a struct's object.
type Field struct {
	Name     string
	Required bool
	Schema   *Schema

	index      []int
	name       []byte
	key        []byte // The name, quoted, and a colon.
	omitsEmpty bool
	omitsZero  func(reflect.Value) bool // Nil unless it is an output with omitzero.
	setDefault reflect.Value            // The decoded default, where copies can share it.
}

// A shape is what the Go type alone decides. Every use of the type shares it.
type shape struct {
	form   form
	goType reflect.Type
	output bool

	elem   *Schema // A wrapper's content, a list's items, or the values of a map or of a struct's other keys.
	key    *Schema
	fields []*Field
	byName map[string]int
	rest   []int // The index of the map that takes a struct's other keys.
	checks bool  // It is a Checker.

	lowest, highest integer // The range of an integer type.

	parse  func(text []byte, into reflect.Value) error
	expect string // What parse wants, as a message.
}

// A form is a way to read a value.
type form uint8

const (
	formAny form = iota
	formBool
	formInt
	formUint
	formFloat
	formString
	formText // A string that a parser turns into something else.
	formList
	formMap
	formStruct

	// The wrappers add nothing to the JSON of their elem but, perhaps, null.
	formPointer
	formNullable
	formCustom // The type reads and writes itself.
)

// notes are what a schema says without checking it.
type notes struct {
	doc        string
	deprecated bool
	fallback   jsontext.Value
	example    jsontext.Value
}

func (s *Schema) wraps() bool { return s.form >= formPointer }

// core looks through wrappers.
func (s *Schema) core() *Schema {
	for s.wraps() {
		s = s.elem
	}
	return s
}

// Kind is the value's JSON type when it is not null.
func (s *Schema) Kind() Kind {
	s = s.core()
	if s.quoted != nil {
		return String
	}
	return [...]Kind{
		formAny: Any, formBool: Boolean, formInt: Integer, formUint: Integer, formFloat: Number,
		formString: String, formText: String, formList: Array, formMap: Object, formStruct: Object,
	}[s.form]
}

// Nullable reports whether null is one of the values.
func (s *Schema) Nullable() bool {
	if s.form == formCustom {
		return s.elem.Nullable()
	}
	return s.wraps() || s.form == formAny
}

// NotNull describes what a pointer points to. For any other schema it is s itself.
func (s *Schema) NotNull() *Schema {
	if s.form != formPointer {
		return s
	}
	content := *s.elem
	content.notes = s.notes
	return &content
}

// IsObject reports whether the value is always an object, and so never null.
func (s *Schema) IsObject() bool { return s.Kind() == Object && !s.Nullable() }

// IsStruct reports whether the value is an object with fixed keys, those of [Schema.Fields].
func (s *Schema) IsStruct() bool { return s.core().form == formStruct }

// Fields lists a struct's members in order. The caller must not change them.
func (s *Schema) Fields() []*Field { return s.core().fields }

// Field finds a struct's member by its JSON name, or returns nil.
func (s *Schema) Field(name string) *Field {
	if i, ok := s.core().byName[name]; ok {
		return s.Fields()[i]
	}
	return nil
}

// HasRequired reports whether a struct has a required field.
func (s *Schema) HasRequired() bool {
	return slices.ContainsFunc(s.Fields(), func(f *Field) bool { return f.Required })
}

// Elem describes a list's items or a map's values, and is otherwise nil.
func (s *Schema) Elem() *Schema { return s.core().elem }

// GoType is the type that holds the value, without its pointers.
func (s *Schema) GoType() reflect.Type { return s.core().goType }

// Doc is the description from the doc tag.
func (s *Schema) Doc() string { return s.doc }

// Default is the JSON that an absent field gets, or nil.
func (s *Schema) Default() jsontext.Value { return s.fallback }

// Enum lists the allowed values, or is nil when any is allowed.
func (s *Schema) Enum() []jsontext.Value {
	var values []jsontext.Value
	for _, c := range s.core().constraints {
		if c.choices != nil {
			values = c.choices // A later enum can only narrow an earlier one.
		}
	}
	return values
}

// Rules says in words what the value must be, apart from its kind and its enum.
func (s *Schema) Rules() []string {
	var rules []string
	for _, c := range s.core().constraints {
		if c.message != "" && c.choices == nil {
			rules = append(rules, c.message)
		}
	}
	return rules
}

// Recurs reports whether a struct can hold another of its own type, at any depth.
func (s *Schema) Recurs() bool {
	own := s.core()
	for part := range own.All() {
		if slices.ContainsFunc(part.fields, func(f *Field) bool { return f.Schema.shape == own.shape }) || part.elem != nil && part.elem.shape == own.shape {
			return true
		}
	}
	return false
}

// All yields this schema and every one inside it, each once.
func (s *Schema) All() iter.Seq[*Schema] {
	return func(yield func(*Schema) bool) {
		seen := map[*Schema]bool{nil: true}
		for queue := []*Schema{s}; len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if seen[next] {
				continue
			}
			if seen[next] = true; !yield(next) {
				return
			}
			queue = append(queue, next.elem, next.key)
			for _, f := range next.fields {
				queue = append(queue, f.Schema)
			}
		}
	}
}
