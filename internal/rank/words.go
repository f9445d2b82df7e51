package rank

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	segments "github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"
)

// words yields the words of a text. An unbroken run of one unspaced script
// counts as a word, and comes with that script; other words come with nil.
func words(text string) iter.Seq2[string, *script] {
	return func(yield func(string, *script) bool) {
		text := normalize(text)
		for text != "" {
			run, script := firstRun(text)
			text = text[len(run):]
			if script != nil {
				if !yield(run, script) {
					return
				}
				continue
			}
			for segment := segments.FromString(run); segment.Next(); {
				if word := segment.Value(); strings.ContainsFunc(word, isAlphanumeric) && !yield(word, nil) {
					return
				}
			}
		}
	}
}

// normalize makes composed, decomposed and full-width spellings equal.
func normalize(text string) string {
	return norm.NFKC.String(strings.ToValidUTF8(text, " "))
}

// parts yields the words within an identifier: camelCase, snake_case or dotted.
func parts(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, previous := 0, rune(0)
		for i, r := range word {
			separates := r == '_' || r == ':' || r == '.' && !unicode.IsDigit(previous)
			if (separates || isHump(previous, r, word[i+utf8.RuneLen(r):])) && start < i {
				if !yield(word[start:i]) {
					return
				}
				start = i
			}
			if separates {
				start = i + 1
			}
			previous = r
		}
		if start < len(word) {
			yield(word[start:])
		}
	}
}

// isHump reports whether r starts a new part, as in getUser, HTTPServer and
// base64Encode, but not in URLs or 3D.
func isHump(previous, r rune, rest string) bool {
	if !unicode.IsUpper(r) {
		return false
	}
	tail := rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsLower))]
	return unicode.IsLower(previous) || isAlphanumeric(previous) && tail != "" && tail != "s"
}

func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r)
}
