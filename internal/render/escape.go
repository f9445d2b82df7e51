package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unsafe reports whether a terminal would obey r, or reorder text for it, and not just show it.
func unsafe(r rune) bool {
	return unicode.IsControl(r) || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// Text escapes what a terminal would obey, apart from new lines and tabs.
func Text(text string) string { return escape(text, "\n\t") }

// Line escapes all that a terminal would obey, so that the text stays on one line.
func Line(text string) string { return escape(text, "") }

// escape writes \u001b, which keeps JSON text the same JSON.
func escape(text, allowed string) string {
	escapes := func(r rune) bool { return unsafe(r) && !strings.ContainsRune(allowed, r) }
	if utf8.ValidString(text) && !strings.ContainsFunc(text, escapes) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if escapes(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
