package schema

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
)

// A Shaper is a named type that supplies its own schema, wherever it is used:
//
//	func (SKU) Shape() schema.Shape { return schema.Like[string](`pattern:"^[A-Z]{3}-[0-9]{4}$"`) }
//
// A type whose values are a fixed set has an Enum method instead, or as well:
//
//	func (Color) Enum() []Color { return []Color{Red, Green} }
type Shaper interface {
	Shape() Shape
}

// A Shape is a [Shaper]'s answer. [Like] makes one.
type Shape struct {
	like reflect.Type
	tags reflect.StructTag
}

// Like says that a type's JSON is that of a W, under the constraints in tags.
func Like[W any](tags reflect.StructTag) Shape { return Shape{reflect.TypeFor[W](), tags} }

// A Checker is an input struct with a rule across its fields. Check runs once those fields are
// valid and have their defaults. Its paths are relative to the struct, as "/end".
type Checker interface {
	Check() []Problem
}

// ownRules applies what a named type says of itself.
func (c *compiler) ownRules(s *Schema) {
	t, where := s.goType, s.goType.String()
	if implements[Shaper](t) {
		own := reflect.New(t).Interface().(Shaper).Shape()
		like := c.schemaOf(cmp.Or(own.like, t), where)
		c.typeRules = append(c.typeRules, func() {
			if like.Kind() != s.Kind() {
				c.refuse(where, fmt.Errorf("its Shape is like %s, but its JSON is not; correct it, or give the type JSON methods", own.like))
				return
			}
			c.applyTags(s, own.tags, where)
		})
	}
	values, err := ownEnum(t)
	c.refuse(where, err)
	if values != nil {
		c.typeRules = append(c.typeRules, func() {
			c.refuse(where, s.edit(false, func(core *Schema) error { return core.addEnum(values) }))
		})
	}
}

// ownEnum returns the values of a method `Enum() []T`, or nil.
func ownEnum(t reflect.Type) ([]jsontext.Value, error) {
	method := reflect.New(t).MethodByName("Enum")
	if !method.IsValid() || method.Type().NumIn() != 0 || method.Type().NumOut() != 1 || method.Type().Out(0).Kind() != reflect.Slice {
		return nil, nil // Protocol Buffers types have an Enum method with another meaning.
	}
	values := []jsontext.Value{}
	for _, member := range method.Call(nil)[0].Seq2() {
		value, err := marshal(member.Interface())
		if err != nil {
			return nil, fmt.Errorf("a value from Enum cannot be written: %w", err)
		}
		values = append(values, value)
	}
	return values, nil
}
