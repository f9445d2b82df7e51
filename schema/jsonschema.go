package schema

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/internal/rawjson"
)

// JSON returns a self-contained JSON Schema (2020-12) that suits the strictest clients:
// one string for each type, no boolean schema but `additionalProperties: false`,
// and $ref only for recursion. An output's objects stay open to new fields.
func (s *Schema) JSON() jsontext.Value {
	c := &Components{newNames(false, nil), "#/$defs/"}
	c.findRecursion(s, map[*shape]bool{})
	root := c.inPlace(s)
	if s.IsObject() && root.Get("properties") == nil {
		root.Add("properties", []byte("{}"))
	}
	if definitions := c.Definitions(); len(c.order) > 0 {
		root.Add("$defs", definitions)
	}
	return root.JSON()
}

// Components writes many JSON Schemas that share their named structs, as an OpenAPI document does.
type Components struct {
	*names
	prefix string
}

// NewComponents returns Components whose references start with prefix, and never use a reserved name.
func NewComponents(prefix string, reserved ...string) *Components {
	return &Components{newNames(true, reserved), prefix}
}

// JSON returns s as a JSON Schema that may refer to [Components.Definitions].
func (c *Components) JSON(s *Schema) jsontext.Value {
	c.findRecursion(s, map[*shape]bool{})
	return c.use(s).JSON()
}

// Definitions returns, as an object by name, every schema referred to so far.
func (c *Components) Definitions() jsontext.Value {
	var definitions rawjson.Object
	c.each(func(name string, s *Schema) { definitions.Add(name, c.structure(s).JSON()) })
	return definitions.JSON()
}

func (c *Components) use(s *Schema) rawjson.Object {
	if name := c.nameOf(s); name != "" {
		return withKeywords(rawjson.Object{{Key: []byte(`"$ref"`), Value: rawjson.String(c.prefix + name)}}, s)
	}
	return c.inPlace(s)
}

func (c *Components) inPlace(s *Schema) rawjson.Object { return withKeywords(c.structure(s), s) }

// structure writes what the Go type decides.
func (c *Components) structure(s *Schema) (o rawjson.Object) {
	if s.wraps() {
		content := *s.elem
		content.notes = notes{} // The wrapper has them.
		if s.form == formCustom || content.Nullable() {
			return c.use(&content)
		}
		o.Add("anyOf", rawjson.Array(c.use(&content).JSON(), []byte(`{"type":"null"}`)))
		return o
	}
	o.AddText("type", string(s.Kind()))
	switch {
	case s.quoted != nil:
		o.AddText("pattern", s.quoted.String())
	case s.form == formList:
		o.Add("items", c.use(s.elem).JSON())
	case s.form == formStruct:
		c.addProperties(&o, s)
	case s.form == formMap:
		if key := c.use(s.key); len(key) > 1 {
			o.Add("propertyNames", key.JSON())
		}
		o.Add("additionalProperties", c.use(s.elem).JSON())
	}
	return o
}

func (c *Components) addProperties(o *rawjson.Object, s *Schema) {
	var properties rawjson.Object
	var required []jsontext.Value
	for _, f := range s.fields {
		properties.Add(f.Name, c.use(f.published()).JSON())
		if f.Required {
			required = append(required, rawjson.String(f.Name))
		}
	}
	o.Add("properties", properties.JSON())
	if required != nil {
		o.Add("required", rawjson.Array(required...))
	}
	if s.rest != nil {
		o.Add("additionalProperties", c.use(s.elem).JSON())
	} else if !s.output {
		o.Add("additionalProperties", []byte("false"))
	}
}

// withKeywords adds what this use of the type decides.
func withKeywords(o rawjson.Object, s *Schema) rawjson.Object {
	var repeated []jsontext.Value
	for _, c := range slices.Backward(s.constraints) {
		value := s.keywordValue(c)
		switch {
		case value == nil:
		case o.Get(c.keyword) == nil:
			o.Add(c.keyword, value)
		case c.keyword != "enum" && (c.holds != nil || c.keyword == "pattern"):
			// The type and the field each gave this keyword, and both hold.
			repeated = append(repeated, rawjson.Object{{Key: rawjson.String(c.keyword), Value: value}}.JSON())
		}
	}
	if repeated != nil {
		o.Add("allOf", rawjson.Array(repeated...))
	}
	o.AddText("description", s.description())
	o.Add("default", s.fallback)
	if s.example != nil {
		o.Add("examples", rawjson.Array(s.example))
	}
	if s.deprecated {
		o.Add("deprecated", []byte("true"))
	}
	return o
}

// keywordValue is a constraint's value as it is published, or nil if JSON Schema cannot say it.
func (s *Schema) keywordValue(c constraint) jsontext.Value {
	switch {
	case c.keyword == "pattern":
		return rawjson.String(portablePattern(rawjson.Text(c.value)))
	case c.keyword == "enum":
		return rawjson.Array(s.choicesOnTheWire(c.choices)...)
	case s.quoted != nil && !slices.Contains([]string{"format", "minLength", "maxLength"}, c.keyword):
		return nil
	}
	return c.value
}

// choicesOnTheWire quotes a type's own numeric enum where the number travels in a string.
func (s *Schema) choicesOnTheWire(choices []jsontext.Value) []jsontext.Value {
	if s.quoted == nil {
		return choices
	}
	quoted := make([]jsontext.Value, len(choices))
	for i, choice := range choices {
		quoted[i] = rawjson.String(rawjson.Text(choice))
	}
	return quoted
}

// description adds to the doc the bounds of a quoted number, which no keyword can carry.
func (s *Schema) description() string {
	if rules := s.Rules(); s.quoted != nil && rules != nil {
		return strings.TrimSpace(s.doc + " (" + strings.Join(rules, "; ") + ")")
	}
	return s.doc
}
