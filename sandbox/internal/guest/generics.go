//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"slices"
	"strings"
	"unicode"
)

// mayHaveTypeArguments spots new Set<string>(names), which JavaScript would accept as two comparisons.
// It only chooses which compiler goes first.
func mayHaveTypeArguments(source string) bool {
	const longest = 256
	for i := range len(source) {
		if source[i] == '>' && strings.HasPrefix(strings.TrimLeft(source[i+1:], " \t"), "(") &&
			!strings.HasSuffix(source[:i], "=") && endsInTypeArguments(source[max(i-longest, 0):i]) {
			return true
		}
	}
	return false
}

// endsInTypeArguments looks back for an open <. Nobody means a<b>(c) as comparisons,
// but [x<lo, x>(hi)] is as likely as f<K, V>(map), so after a comma, | or & the last word decides.
func endsInTypeArguments(text string) bool {
	depth, last := 0, ""
	for i := len(text) - 1; i >= 0 && depth >= 0; i-- {
		switch c := text[i]; {
		case c == '<' && depth == 0:
			return last == "" || looksLikeType(last)
		case strings.IndexByte(",|&", c) >= 0 && depth == 0 && last == "":
			last = strings.TrimSpace(text[i+1:])
		case strings.IndexByte(")]}>", c) >= 0 && !strings.HasSuffix(text[:i+1], "=>"):
			depth++
		case strings.IndexByte("([{<", c) >= 0:
			depth--
		}
	}
	return false
}

func looksLikeType(text string) bool {
	keywords := []string{"string", "number", "boolean", "bigint", "any", "unknown", "object", "void", "never", "null", "undefined", "typeof"}
	return unicode.IsUpper(rune(text[0])) || strings.IndexByte(`{["'`, text[0]) >= 0 || slices.Contains(keywords, firstWord(text))
}
