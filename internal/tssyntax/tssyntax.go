// Package tssyntax writes users' text into TypeScript source so that it stays text.
package tssyntax

import (
	"strings"
	"unicode"

	"github.com/ratstack/ratstack/internal/rawjson"
)

// Comment returns text as a JSDoc comment that the text cannot close, followed by a new line
// that starts with indent. It returns "" for no text.
func Comment(text, indent string) string {
	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "*/", `*\/`), "\n")
	switch {
	case lines[0] == "":
		return ""
	case len(lines) == 1:
		return "/** " + lines[0] + " */\n" + indent
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(indent+" * "+line, " \r")
	}
	return "/**\n" + strings.Join(lines, "\n") + "\n" + indent + " */\n" + indent
}

// Key returns name as the key of a TypeScript member, quoted if it must be.
func Key(name string) string {
	plain := name != "" && name != "new" && !unicode.IsDigit(rune(name[0])) && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$'
	})
	if plain {
		return name
	}
	return string(rawjson.String(name))
}
