package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"
)

// A sample is JSON as it is sent, and as the oracle sees it: without its null fields.
type sample struct{ sent, seen string }

// A generated type comes with tags that suit it, and with values that are valid or nearly so.
type generated struct {
	goType reflect.Type
	tags   []string
	value  func(*rapid.T) sample
}

type (
	level int
	code  string
	tree  struct {
		Name     string `json:"name" minLength:"1"`
		Children []tree `json:"children,omitempty" maxItems:"2"`
	}
)

func (level) Enum() []level { return []level{1, 2, 3} }
func (code) Shape() Shape   { return Like[string](`pattern:"^a" maxLength:"3"`) }

func scalar[T any](values string, tags ...string) generated {
	return generated{reflect.TypeFor[T](), tags, func(t *rapid.T) sample {
		value := rapid.SampledFrom(strings.Split(values, "  ")).Draw(t, "scalar")
		return sample{value, value}
	}}
}

func scalars() []generated {
	const texts = `"a"  "ab"  ""  "abc"  "abcd"  "b"  "🐀🐀"  "\u0061"  "a\n"  "A1"`
	const integers = `1  2  0  3  -1  -0  4  6  2.0  2e0  20e-1  2.5  1e2  127  128  -129  255  256  0.0`
	textTags := []string{`minLength:"1"`, `maxLength:"2"`, `pattern:"^[a-z]+$"`, `pattern:"(?i)^\\Aa\\d?\\z"`, `enum:"a,ab"`, `default:"a"`}
	integerTags := []string{`minimum:"1"`, `maximum:"4"`, `exclusiveMinimum:"0"`, `exclusiveMaximum:"6"`, `multipleOf:"2"`, `enum:"2,4"`, `default:"2"`}
	const anything = `1  1.0  "a"  true  []  {}  [null]  {"a":null}  {"a":1,"b":2}  {"b":2,"a":1.0}  9007199254740993  9007199254740992`
	return []generated{
		scalar[string](texts, textTags...),
		scalar[code](texts, textTags...),
		scalar[bool](`true  false`, `default:"true"`, `enum:"true"`),
		scalar[int](integers, integerTags...),
		scalar[int8](integers, integerTags...),
		scalar[uint8](integers, integerTags...),
		scalar[uint64](integers+"  18446744073709551615  9007199254740993", integerTags...),
		scalar[level](integers, `minimum:"2"`, `default:"2"`),
		scalar[float64](integers+"  0.3  0.1  19.99  1e21  -1e-7", `minimum:"0.1"`, `exclusiveMaximum:"2.5"`, `multipleOf:"0.1"`, `enum:"2,0.3"`),
		scalar[float32](integers+"  0.3  0.1", `maximum:"0.1"`, `exclusiveMinimum:"0"`, `multipleOf:"0.1"`),
		scalar[time.Time](`"2026-01-02T03:04:05Z"  "2026-01-02t03:04:05.5+01:00"  "2026-02-30T03:04:05Z"  "2026-01-02"  "2026-01-02T3:04:05Z"`),
		scalar[time.Duration](`"1m30s"  "0"  "-1.5h"  ".5µs"  "90"  "1d"  ""`, `default:"1s"`),
		scalar[[]byte](`"aGk="  ""  "aGk"  "!!!!"`, `maxLength:"3"`),
		scalar[any](anything),
		scalar[jsontext.Value](anything),
		scalar[Nullable[int]](integers+"  null  null", integerTags...),
		scalar[tree](`{"name":"a"}  {"name":"a","children":[{"name":"b","children":[]}]}  {"name":"a","children":[{"name":""}]}  {"name":"a","children":[null]}`),
		scalar[string](`"a@example.com"  "a"  "A <a@example.com>"  "a@-x.com"`, `format:"email"`),
		scalar[string](`"192.0.2.1"  "::1"  "01.2.3.4"  "example.com"  "-a.com"`, `format:"ipv4"`, `format:"ipv6"`, `format:"hostname"`),
		scalar[string](`"2026-01-02"  "2026-13-02"  "03:04:05Z"  "03:04:05"  "PT1M"  "P"`, `format:"date"`, `format:"time"`, `format:"duration"`),
		scalar[string](`"123e4567-e89b-12d3-a456-426614174000"  "123e4567"  "https://example.com/a"  "/a"`, `format:"uuid"`, `format:"uri"`),
	}
}

func drawType(t *rapid.T, depth int) generated {
	choice := rapid.IntRange(0, 9).Draw(t, "form")
	if depth == 0 || choice < 5 {
		return rapid.SampledFrom(scalars()).Draw(t, "scalar")
	}
	if choice == 5 {
		return drawStruct(t, depth)
	}
	elem := drawType(t, depth-1)
	if elem.goType.Kind() == reflect.Uint8 { // A list of those is base64, which has its own entry.
		elem.goType = reflect.TypeFor[uint16]()
	}
	switch {
	case choice == 6 && !isNullable(elem.goType):
		return generated{reflect.PointerTo(elem.goType), elem.tags, elem.value}
	case choice == 7:
		return mapOf(t, elem)
	}
	list := generated{reflect.SliceOf(elem.goType), []string{`minItems:"1"`, `maxItems:"2"`, `uniqueItems:"true"`}, func(t *rapid.T) sample {
		return join("[", "]", rapid.SliceOfN(rapid.Custom(elem.draw), 0, 3).Draw(t, "items"))
	}}
	if rapid.IntRange(0, 3).Draw(t, "array") == 3 {
		list.goType = reflect.ArrayOf(2, elem.goType)
	}
	return list
}

func mapOf(t *rapid.T, elem generated) generated {
	keyType := rapid.SampledFrom([]reflect.Type{reflect.TypeFor[string](), reflect.TypeFor[int](), reflect.TypeFor[code](), reflect.TypeFor[level]()}).Draw(t, "key")
	return generated{reflect.MapOf(keyType, elem.goType), []string{`minProperties:"1"`, `maxProperties:"1"`}, func(t *rapid.T) sample {
		var members []sample
		for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"1", "a", "2", "ab", "-7", "01", ""}), 0, 2, rapid.ID).Draw(t, "keys") {
			members = append(members, member(key, elem.draw(t)))
		}
		return join("{", "}", members)
	}}
}

func drawStruct(t *rapid.T, depth int) generated {
	var fields []reflect.StructField
	var types []generated
	for i := range rapid.IntRange(0, 4).Draw(t, "fields") {
		g := drawType(t, depth-1)
		option := rapid.SampledFrom([]string{"", ",omitempty", ",omitzero"}).Draw(t, "option")
		if isNullable(g.goType) && option == ",omitempty" {
			option = ",omitzero" // The library would drop its null, and we do not.
		}
		if g.goType == reflect.TypeFor[int]() && rapid.IntRange(0, 3).Draw(t, "quoted") == 3 {
			option, g = option+",string", scalar[int](`"1"  "-2"  "01"  "2.0"  "a"  1`, `enum:"1,3"`)
		}
		tags := []string{fmt.Sprintf(`json:"f%d%s"`, i, option)}
		if g.tags != nil {
			name := func(tag string) string { return strings.Split(tag, ":")[0] }
			tags = append(tags, rapid.SliceOfNDistinct(rapid.SampledFrom(g.tags), 0, 2, name).Draw(t, "tags")...)
		}
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: g.goType, Tag: reflect.StructTag(strings.Join(tags, " "))})
		types = append(types, g)
	}
	return generated{reflect.StructOf(fields), nil, func(t *rapid.T) sample {
		var members []sample
		for i, g := range types {
			value := g.draw(t)
			m := member(fmt.Sprint("f", i), value)
			if value.sent == "null" && !isNullable(g.goType) {
				m.seen = ""
			}
			if rapid.IntRange(0, 11).Draw(t, "absent") < 11 {
				members = append(members, m)
			}
		}
		if rapid.IntRange(0, 29).Draw(t, "unknown") == 29 {
			members = append(members, member("F0", sample{"1", "1"}))
		}
		if rapid.Bool().Draw(t, "reversed") {
			slices.Reverse(members)
		}
		return join("{", "}", members)
	}}
}

// draw now and then gives a value of another kind.
func (g generated) draw(t *rapid.T) sample {
	if rapid.IntRange(0, 19).Draw(t, "other") < 19 {
		return g.value(t)
	}
	other := rapid.SampledFrom([]string{"null", "7", `"?"`, "false", "[]", "{}"}).Draw(t, "other")
	return sample{other, other}
}

func member(key string, value sample) sample {
	return sample{fmt.Sprintf("%q:%s", key, value.sent), fmt.Sprintf("%q:%s", key, value.seen)}
}

func join(open, end string, parts []sample) sample {
	var sent, seen []string
	for _, part := range parts {
		if sent = append(sent, part.sent); part.seen != "" {
			seen = append(seen, part.seen)
		}
	}
	return sample{open + strings.Join(sent, ", ") + end, open + strings.Join(seen, ",") + end}
}

// fill sets v to any Go value of its type, valid or not.
func fill(t *rapid.T, v reflect.Value, depth int) {
	special := map[reflect.Type][]any{
		reflect.TypeFor[time.Time]():      {time.Time{}, time.Unix(1e9, 5).UTC()},
		reflect.TypeFor[jsontext.Value](): {jsontext.Value(nil), jsontext.Value(`{"a":[9007199254740993]}`)},
		reflect.TypeFor[any]():            {"a", 1.5, time.Second, []int(nil), int64(1<<53 + 1)},
	}
	if values := special[v.Type()]; values != nil {
		v.Set(reflect.ValueOf(rapid.SampledFrom(values).Draw(t, "special")))
		return
	}
	size := rapid.IntRange(0, max(0, min(depth, 3))).Draw(t, "size")
	switch {
	case v.Kind() == reflect.Bool:
		v.SetBool(size%2 == 1)
	case v.Kind() == reflect.String:
		v.SetString(rapid.SampledFrom([]string{"a", "ab", "", "abcd", "🐀", "a\"\n", "a@example.com", "2026-01-02"}).Draw(t, "text"))
	case v.CanInt():
		v.SetInt(rapid.Int64Range(-1, 6).Draw(t, "int"))
	case v.CanUint():
		v.SetUint(rapid.Uint64Range(0, 6).Draw(t, "uint"))
	case v.CanFloat():
		v.SetFloat(rapid.SampledFrom([]float64{2, 0.1, 0.3, -1, 1e20}).Draw(t, "float"))
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(t, field, depth-1)
		}
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			fill(t, v.Index(i), depth-1)
		}
	case size == 0: // It stays nil.
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), depth)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), size-1, size-1))
		for i := range v.Len() {
			fill(t, v.Index(i), depth-1)
		}
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range size - 1 {
			key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(t, key, depth)
			fill(t, elem, depth-1)
			v.SetMapIndex(key, elem)
		}
	}
}
