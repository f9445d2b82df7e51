package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"strconv"
	"sync"
)

type cacheKey struct {
	goType reflect.Type
	output bool
}

// cache holds every finished schema, so that reflection happens once per type.
var cache = struct {
	sync.Mutex
	schemas map[cacheKey]*Schema
}{schemas: map[cacheKey]*Schema{}}

// A compiler builds the schemas that one root type needs. Types can be recursive, so it
// builds every shape first and then finishes them in stages, each relying on the one before.
type compiler struct {
	output bool
	built  map[cacheKey]*Schema
	errs   []error

	typeRules, fieldRules, samples []func()
}

func compile(t reflect.Type, output bool) (*Schema, error) {
	cache.Lock()
	defer cache.Unlock()
	c := compiler{output: output, built: map[cacheKey]*Schema{}}
	s := c.schemaOf(t, t.String())
	for _, stage := range []*[]func(){&c.typeRules, &c.fieldRules, &c.samples} {
		if len(c.errs) > 0 {
			break
		}
		for _, step := range *stage {
			step()
		}
	}
	if len(c.errs) > 0 {
		return nil, errors.Join(c.errs...)
	}
	maps.Copy(cache.schemas, c.built)
	return s, nil
}

// refuse records err, if there is one, against a type or field.
func (c *compiler) refuse(where string, err error) {
	if err != nil {
		c.errs = append(c.errs, fmt.Errorf("%s: %w", where, err))
	}
}

func (c *compiler) schemaOf(t reflect.Type, where string) *Schema {
	key := cacheKey{t, c.output}
	if s := cmp.Or(cache.schemas[key], c.built[key]); s != nil {
		return s
	}
	s := &Schema{shape: &shape{goType: t, output: c.output, checks: !c.output && implements[Checker](t)}}
	c.built[key] = s
	if !c.wellKnown(s, where) && !c.selfCoding(s, where) {
		c.byKind(s, where)
	}
	c.ownRules(s)
	return s
}

func (c *compiler) byKind(s *Schema, where string) {
	t := s.goType
	switch t.Kind() {
	case reflect.Bool:
		s.form = formBool
	case reflect.String:
		s.form = formString
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		s.form = formInt
		s.setRange(integer{true, 1 << (t.Bits() - 1)}, integer{false, 1<<(t.Bits()-1) - 1})
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		s.form = formUint
		s.setRange(integer{}, integer{false, math.MaxUint64 >> (64 - t.Bits())})
	case reflect.Float32, reflect.Float64:
		s.form = formFloat
	case reflect.Slice, reflect.Array:
		c.list(s, where)
	case reflect.Map:
		s.form, s.key, s.elem = formMap, c.mapKey(t.Key(), where), c.schemaOf(t.Elem(), where)
	case reflect.Struct:
		c.structure(s, where)
	case reflect.Pointer:
		if t.Name() != "" || isNullable(t.Elem()) {
			c.refuse(where, fmt.Errorf("%s is a named pointer type or points to a Nullable; use a plain pointer, or the Nullable itself", t))
			return
		}
		c.wrap(s, formPointer, t.Elem(), where)
	case reflect.Interface:
		if t.NumMethod() > 0 && !c.output {
			c.refuse(where, fmt.Errorf("JSON cannot be read into the interface %s; use a concrete type or any", t))
		}
	default:
		c.refuse(where, fmt.Errorf("%s has no JSON form; change the type, or tag the field `json:\"-\"`", t))
	}
}

func (c *compiler) wrap(s *Schema, form form, content reflect.Type, where string) {
	s.form, s.elem = form, c.schemaOf(content, where)
	c.typeRules = append(c.typeRules, func() { s.notes = s.elem.notes })
}

func (c *compiler) list(s *Schema, where string) {
	t := s.goType
	if t.Elem() == reflect.TypeFor[byte]() {
		c.base64(s)
		return
	}
	s.form, s.elem = formList, c.schemaOf(t.Elem(), where)
	if t.Kind() == reflect.Array {
		length := strconv.Itoa(t.Len())
		c.refuse(where, errors.Join(s.addCount("minItems", length), s.addCount("maxItems", length)))
	}
}

func (c *compiler) mapKey(t reflect.Type, where string) *Schema {
	key := &Schema{}
	shared := c.schemaOf(t, where)
	c.typeRules = append(c.typeRules, func() {
		*key = *shared
		if key.isNumber() {
			key.quote()
		}
		if key.Kind() != String || key.Nullable() {
			c.refuse(where, fmt.Errorf("%s cannot be a JSON key; use a string, a number or a type with text methods", t))
		}
	})
	return key
}

// setRange takes the bounds of the Go type. Those of 64 bits are not published, since many clients would round them.
func (s *Schema) setRange(lowest, highest integer) {
	s.lowest, s.highest = lowest, highest
	if s.form == formUint || highest.abs <= math.MaxUint32 {
		s.publish("minimum", []byte(lowest.String()))
	}
	if highest.abs <= math.MaxUint32 {
		s.publish("maximum", []byte(highest.String()))
	}
}
