package schema

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/internal/rawjson"
)

// A constraintTag is a struct tag that narrows a value. On a list, those for scalars narrow its items.
type constraintTag struct {
	name   string
	scalar bool
	add    func(s *Schema, keyword, text string) error
}

// constraintTags has enum last, so that its values are checked against the others.
func constraintTags() []constraintTag {
	return []constraintTag{
		{"format", true, (*Schema).addFormat},
		{"pattern", true, (*Schema).addPattern},
		{"minLength", true, (*Schema).addCount},
		{"maxLength", true, (*Schema).addCount},
		{"minimum", true, (*Schema).addBound},
		{"maximum", true, (*Schema).addBound},
		{"exclusiveMinimum", true, (*Schema).addBound},
		{"exclusiveMaximum", true, (*Schema).addBound},
		{"multipleOf", true, (*Schema).addMultiple},
		{"minItems", false, (*Schema).addCount},
		{"maxItems", false, (*Schema).addCount},
		{"uniqueItems", false, (*Schema).addUnique},
		{"minProperties", false, (*Schema).addCount},
		{"maxProperties", false, (*Schema).addCount},
		{"enum", true, (*Schema).addEnumTag},
	}
}

func (c *compiler) applyTags(s *Schema, tags reflect.StructTag, where string) {
	c.refuse(where, vetTags(tags, c.output))
	for _, tag := range constraintTags() {
		if text, ok := tags.Lookup(tag.name); ok {
			if err := s.edit(tag.scalar, func(core *Schema) error { return tag.add(core, tag.name, text) }); err != nil {
				c.refuse(where, fmt.Errorf("tag %s: %w", tag.name, err))
			}
		}
	}
	c.applyNotes(s, tags, where)
}

func (c *compiler) applyNotes(s *Schema, tags reflect.StructTag, where string) {
	if doc, ok := tags.Lookup("doc"); ok {
		s.doc = doc
	}
	s.deprecated = s.deprecated || tags.Get("deprecated") == "true"
	if text, ok := tags.Lookup("example"); ok {
		s.example = s.literal(text)
	}
	if text, ok := tags.Lookup("default"); ok && !c.output {
		s.fallback = s.literal(text)
	}
	if s.example == nil && s.fallback == nil {
		return
	}
	c.samples = append(c.samples, func() {
		if err := s.accepts(s.fallback); err != nil {
			c.refuse(where, fmt.Errorf("its default %w", err))
		}
		if err := s.accepts(s.example); err != nil && c.output {
			s.example = nil // It may suit the type's use as input, where less is required.
		} else if err != nil {
			c.refuse(where, fmt.Errorf("its example %w", err))
		}
	})
}

// literal reads a tag's text as JSON of the schema's kind. A list may be written "a,b".
func (s *Schema) literal(text string) jsontext.Value {
	isJSON := jsontext.Value(text).IsValid()
	switch kind := s.Kind(); {
	case kind == Array && !strings.HasPrefix(text, "["):
		var items []jsontext.Value
		if s.Elem().Kind() != Array {
			items = s.Elem().literals(text)
		}
		return rawjson.Array(items...)
	case kind == String || !isJSON:
		return rawjson.String(text)
	}
	return jsontext.Value(text)
}

func (s *Schema) literals(list string) []jsontext.Value {
	if list == "" {
		return nil
	}
	var values []jsontext.Value
	for text := range strings.SplitSeq(list, ",") {
		values = append(values, s.literal(strings.TrimSpace(text)))
	}
	return values
}

// edit changes what s wraps, or with intoItems a list's items. It copies all that s shares.
func (s *Schema) edit(intoItems bool, change func(core *Schema) error) error {
	var lists []reflect.Type
	for s.wraps() || intoItems && s.form == formList && !slices.Contains(lists, s.goType) {
		lists = append(lists, s.goType)
		shape, elem := *s.shape, *s.elem
		s.shape, shape.elem = &shape, &elem
		s = &elem
	}
	s.constraints = slices.Clone(s.constraints)
	return change(s)
}

func (s *Schema) addEnumTag(_, list string) error { return s.addEnum(s.literals(list)) }

func (s *Schema) addUnique(keyword, text string) error {
	unique, err := strconv.ParseBool(text)
	if err != nil {
		return errors.New(`write "true" or "false"`)
	}
	if err := s.needs(Array); err != nil || !unique {
		return err
	}
	s.unique = true
	s.constrain(keyword, []byte("true"), "must not repeat an item", func(m *measure) bool { return !m.repeats })
	return nil
}
