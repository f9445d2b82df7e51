package cli

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/rawjson"
	"github.com/ratstack/ratstack/schema"
)

// Example returns a shell command that calls the capability with its input's example.
func Example(program string, spec *capability.Spec) string {
	example := spec.Input.Example()
	words := []string{program, spec.Command.Path}
	for _, name := range spec.Command.Args {
		value := rawjson.Members(example).Get(name)
		if value == nil {
			break
		}
		for _, text := range texts(spec.Input.Field(name).Schema, value) {
			words = append(words, shellQuote(text))
		}
	}
	placed := spec.Command.Args[:min(len(words)-2, len(spec.Command.Args))]
	for _, f := range fieldFlags(spec, nil) {
		value := example
		for _, name := range f.Path {
			value = rawjson.Members(value).Get(name)
		}
		if value == nil || f.Opened && string(value) != "{}" || slices.Contains(placed, f.Path[0]) {
			continue
		}
		if f.name == "" || string(value) == "[]" { // A flag cannot always say that a list is empty.
			return "echo " + shellQuote(string(example)) + " | " + program + " " + spec.Command.Path + " --" + inputFlag + " -"
		}
		separator := " "
		if f.Schema.Kind() == schema.Boolean {
			separator = "="
		}
		for _, text := range texts(f.Schema, value) {
			words = append(words, "--"+f.name+separator+shellQuote(text))
		}
	}
	return strings.Join(words, " ")
}

// texts is what one would type for a value: a word, or one for each item of a list.
func texts(s *schema.Schema, value jsontext.Value) []string {
	if s.Kind() != schema.Array {
		return []string{rawjson.Text(value)}
	}
	var words []string
	for _, item := range rawjson.Items(value) {
		words = append(words, rawjson.Text(item))
	}
	return words
}

func shellQuote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@+,"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
