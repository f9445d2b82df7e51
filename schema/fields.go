package schema

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ratstack/ratstack/internal/naming"
	"github.com/ratstack/ratstack/internal/rawjson"
)

// A goField is a struct field that may become a JSON member. Its Index starts at the outermost struct.
type goField struct {
	reflect.StructField
	where         string
	name          string
	tagged        bool // The json tag gave the name.
	options       []string
	behindPointer bool // It is promoted from an embedded pointer, which may be nil.
}

func (f goField) has(option string) bool { return slices.Contains(f.options, option) }

func (c *compiler) structure(s *Schema, where string) {
	s.form, s.byName = formStruct, map[string]int{}
	if err := libraryAccepts(s.goType); err != nil {
		c.refuse(where, fmt.Errorf("%s: %w", s.goType, err))
		return
	}
	members, rest := c.goFields(s.goType, nil, false, nil)
	for _, member := range dominant(members) {
		s.byName[member.name] = len(s.fields)
		s.fields = append(s.fields, c.field(member))
	}
	for _, other := range dominant(rest) {
		if other.Type.Kind() != reflect.Map {
			c.refuse(other.where, errors.New("only a map can take the other keys; use map[string]jsontext.Value"))
			return
		}
		s.rest, s.key, s.elem = other.Index, c.mapKey(other.Type.Key(), other.where), c.schemaOf(other.Type.Elem(), other.where)
	}
}

// libraryAccepts lets the JSON library judge the struct's own json tags.
func libraryAccepts(t reflect.Type) error {
	if implements[json.Unmarshaler](t) || implements[json.UnmarshalerFrom](t) || implements[interface{ UnmarshalText([]byte) error }](t) {
		return nil // The probe would reach the type's own parser.
	}
	err := json.Unmarshal([]byte("{}"), reflect.New(t).Interface())
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && semantic.Err != nil {
		return fmt.Errorf("%w; correct its json tags, use a type that has a JSON form, or tag the field `json:\"-\"`", semantic.Err)
	}
	return err
}

// goFields lists t's fields depth first, with those of embedded structs in their place.
func (c *compiler) goFields(t reflect.Type, index []int, behindPointer bool, outer []reflect.Type) (members, rest []goField) {
	for field := range t.Fields() {
		tag := field.Tag.Get("json")
		if tag == "-" || !field.IsExported() && !field.Anonymous {
			continue
		}
		parts := strings.Split(tag, ",")
		field.Index = slices.Concat(index, field.Index)
		f := goField{field, naming.Type(t) + "." + field.Name, cmp.Or(parts[0], field.Name), parts[0] != "", parts[1:], behindPointer}
		inner, isPointer := f.Type, f.Type.Kind() == reflect.Pointer
		if isPointer {
			inner = inner.Elem()
		}
		switch embedded := f.has("embed") || f.Anonymous && !f.tagged; {
		case isPointer && !f.IsExported() && !c.output:
			c.refuse(f.where, errors.New("an embedded pointer to an unexported struct cannot be set; embed it by value"))
		case !embedded:
			members = append(members, f)
		case inner.Kind() != reflect.Struct:
			f.name = ""
			rest = append(rest, f)
		case implements[Checker](inner) && !c.output && (isPointer || !implements[Checker](t)):
			c.refuse(f.where, errors.New("its Check could not be run; embed it by value, and if two have a Check, give the outer struct one that calls both"))
		case inner != t && !slices.Contains(outer, inner):
			promoted, promotedRest := c.goFields(inner, f.Index, behindPointer || isPointer, append(outer, t))
			members, rest = append(members, promoted...), append(rest, promotedRest...)
		}
	}
	return members, rest
}

// dominant keeps, of the fields that share a name, the shallowest, or of those the only tagged one.
func dominant(fields []goField) []goField {
	rivals := map[string][]goField{}
	for _, f := range fields {
		rivals[f.name] = append(rivals[f.name], f)
	}
	return slices.DeleteFunc(fields, func(f goField) bool {
		return slices.ContainsFunc(rivals[f.name], func(rival goField) bool {
			if len(rival.Index) != len(f.Index) {
				return len(rival.Index) < len(f.Index)
			}
			return !slices.Equal(rival.Index, f.Index) && (rival.tagged || !f.tagged)
		})
	})
}

func (c *compiler) field(from goField) *Field {
	f := &Field{
		Name:       from.name,
		Schema:     c.schemaOf(from.Type, from.where),
		index:      from.Index,
		name:       []byte(from.name),
		key:        append(rawjson.String(from.name), ':'),
		omitsEmpty: from.has("omitempty"),
	}
	if c.output && (from.has("omitzero") || f.omitsEmpty && isNullable(from.Type)) {
		f.omitsZero, f.omitsEmpty = zeroTest(from.Type), f.omitsEmpty && !isNullable(from.Type) // A Nullable's null is not empty.
	}
	if from.has("case:ignore") && !c.output {
		c.refuse(from.where, errors.New("keys match exactly on every surface; remove case:ignore"))
	}
	c.fieldRules = append(c.fieldRules, func() {
		own := *f.Schema
		f.Schema = &own
		if from.has("string") {
			c.refuse(from.where, own.edit(false, quoteNumber))
		}
		c.applyTags(&own, from.Tag, from.where)
		f.Required = !from.has("omitempty") && !from.has("omitzero") && (!c.output || !from.behindPointer)
		if !c.output {
			c.requireInput(f, from)
		}
	})
	c.samples = append(c.samples, f.shareDefault)
	return f
}

func (c *compiler) requireInput(f *Field, from goField) {
	s := f.Schema
	f.Required = f.Required && s.form != formPointer && s.form != formNullable && s.fallback == nil
	if text, ok := from.Tag.Lookup("required"); ok {
		required, err := strconv.ParseBool(text)
		if err != nil || required && s.fallback != nil {
			c.refuse(from.where, errors.New(`required is "true" or "false", and a required field has no default`))
		}
		f.Required = required
	}
}

func quoteNumber(s *Schema) error {
	if !s.isNumber() {
		return errors.New("the json option string is for numbers; remove it")
	}
	s.quote()
	return nil
}

// in returns the field within v, making any embedded pointers on the way.
func (f *Field) in(v reflect.Value) reflect.Value { return fieldAt(v, f.index) }

func fieldAt(v reflect.Value, index []int) reflect.Value {
	if !v.IsValid() {
		return v
	} else if len(index) == 1 {
		return v.Field(index[0])
	}
	for _, i := range index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v
}

// existingField is fieldAt for reading: a field behind a nil embedded pointer is not there.
func existingField(v reflect.Value, index []int) (field reflect.Value, reachable bool) {
	field, err := v.FieldByIndexErr(index)
	return field, err == nil
}

// published is the field's schema without a null that never appears or only means absent.
func (f *Field) published() *Schema {
	s := f.Schema
	for s.form == formPointer && (!s.output || f.omitsEmpty || f.omitsZero != nil && s == f.Schema) {
		s = s.NotNull()
	}
	return s
}
