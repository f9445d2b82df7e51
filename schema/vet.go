package schema

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The tags of huma's that change what is accepted or shown, so that ignoring one would be unsafe.
var (
	unsupportedTags = map[string]string{
		"nullable":          "use a pointer, or schema.Nullable",
		"readOnly":          "use separate input and output types",
		"writeOnly":         "use separate input and output types",
		"hidden":            "use separate input and output types",
		"dependentRequired": "give the struct a Check method",
		"timeFormat":        "use a string with a format, or a type with text methods",
	}
	locationTags = []string{"path", "query", "header", "cookie"}
)

var knownTags = sync.OnceValue(func() []string {
	known := slices.AppendSeq([]string{"json", "doc", "example", "default", "required", "deprecated"}, maps.Keys(unsupportedTags))
	for _, tag := range constraintTags() {
		known = append(known, tag.name)
	}
	return known
})

// vetTags finds a tag that would otherwise be passed over in silence.
func vetTags(tags reflect.StructTag, output bool) error {
	names, err := tagNames(tags)
	if err != nil {
		return err
	}
	known := knownTags()
	for _, name := range names {
		switch i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) }); {
		case i >= 0 && known[i] != name:
			return fmt.Errorf("the tag %s would be ignored; spell it %s", name, known[i])
		case unsupportedTags[name] != "" && tags.Get(name) != "false":
			return fmt.Errorf("the tag %s is not supported; %s", name, unsupportedTags[name])
		case slices.Contains(locationTags, name) && !output && !slices.Contains(names, "json"):
			return fmt.Errorf("the tag %s is not supported; an input is one JSON object, so give the field a json tag, and the contract a Route", name)
		}
	}
	return nil
}

// tagNames reads tags strictly. Lookup gives up quietly at the first mistake, such as `pattern:"\d"`.
func tagNames(tags reflect.StructTag) (names []string, err error) {
	for rest := strings.TrimSpace(string(tags)); rest != ""; {
		name, after, _ := strings.Cut(rest, ":")
		value, err := strconv.QuotedPrefix(after)
		if err != nil || value[0] != '"' || name == "" || strings.ContainsAny(name, " \t\n,;\"") {
			return nil, fmt.Errorf(`its tags cannot be read from %.40q on; write each as name:"value", with spaces between and backslashes doubled`, rest)
		}
		names, rest = append(names, name), strings.TrimLeft(after[len(value):], " ")
	}
	return names, nil
}

// hasRules reports whether a struct's own fields have tags that narrow or fill them.
func hasRules(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
		return f.Tag.Get("default") != "" || slices.ContainsFunc(constraintTags(), func(tag constraintTag) bool { return f.Tag.Get(tag.name) != "" })
	})
}
