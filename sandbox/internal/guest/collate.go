//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Text in the Latin script sorts as in Unicode's root collation. golang.org/x/text/collate knows
// every script, but builds its tables at the start of each process, and so of each child.
const (
	letterOrder = "\t\n\v\f\r _-–—,;:!¡?¿.'\"()[]{}@*/\\&#%`^°©®+<=>|~$£¥€0123456789abcdefghijklmnopqrstuvwxyz"
	ligature    = "\u0361" // An accent that sets ß after ss.
	accentOrder = "\u0301\u0300\u0306\u0302\u030c\u030a\u0308\u030b\u0303\u0307\u0338\u0327\u0328\u0304" + ligature
)

// A sortKey holds a text's letters, its accents and its case: each decides only if those before it tie.
type sortKey [3][]int

// collate compares a and b at the first levels of their keys. If the order is unknown, it returns the character to blame.
func collate(a, b string, levels int, numeric bool) (order int, unknown string) {
	if a == b {
		return 0, ""
	}
	keyA, unknownA := keyOf(a, numeric)
	keyB, unknownB := keyOf(b, numeric)
	for level := range min(levels, len(keyA)) {
		order = cmp.Or(order, slices.Compare(keyA[level], keyB[level]))
	}
	return order, cmp.Or(unknownA, unknownB)
}

func keyOf(text string, numeric bool) (key sortKey, unknown string) {
	runes := []rune(decompose(text))
	for i := 0; i < len(runes); i++ {
		r := runes[i]
		if accent := strings.IndexRune(accentOrder, r); accent >= 0 {
			key[1] = append(key[1], 1+accent)
			continue
		}
		lower := unicode.ToLower(r)
		letter := strings.IndexRune(letterOrder, lower)
		if letter < 0 {
			return key, string(r)
		}
		if numeric && isDigit(r) {
			digits := leadingDigits(runes[i:])
			key[0] = appendNumber(key[0], digits)
			i += len(digits) - 1
		} else {
			key[0] = append(key[0], letter)
		}
		key[1] = append(key[1], 0)
		key[2] = append(key[2], cmp.Compare(lower, r))
	}
	return key, ""
}

// spellOut covers what Unicode does not decompose. Curly quotes sort as straight ones with an accent.
var spellOut = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"‘", "'\u0301", "’", "'\u0300", "“", "\"\u0301", "”", "\"\u0300",
		"ł", "l\u0338", "Ł", "L\u0338", "ø", "o\u0338", "Ø", "O\u0338", "đ", "d\u0338", "Đ", "D\u0338",
		"ß", "s"+ligature+"s", "ẞ", "S"+ligature+"S", "æ", "a"+ligature+"e", "Æ", "A"+ligature+"E",
		"œ", "o"+ligature+"e", "Œ", "O"+ligature+"E",
	)
})

// decompose splits accents from their letters.
func decompose(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return text // A sort compares each text many times.
	}
	return spellOut().Replace(norm.NFD.String(text))
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func leadingDigits(runes []rune) []rune {
	if end := slices.IndexFunc(runes, func(r rune) bool { return !isDigit(r) }); end >= 0 {
		return runes[:end]
	}
	return runes
}

// appendNumber puts a number where digits sort, and a shorter one before a longer.
func appendNumber(letters []int, digits []rune) []int {
	significant := strings.TrimLeft(string(digits), "0")
	letters = append(letters, strings.IndexByte(letterOrder, '0'), len(significant))
	for _, digit := range significant {
		letters = append(letters, int(digit))
	}
	return letters
}
