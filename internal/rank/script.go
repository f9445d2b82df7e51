package rank

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// A script here is one whose words cannot be told apart without a dictionary.
// Its text is matched by grams: short, overlapping sequences of characters.
type script struct {
	// gram is the fewest characters that two texts seldom share by chance.
	gram int
}

var (
	han      = &script{gram: 2}
	hangul   = &script{gram: 2} // Spaced, but particles are joined to their words.
	hiragana = &script{gram: 3}
	katakana = &script{gram: 3}
	abugida  = &script{gram: 3} // Thai, Lao, Khmer and Myanmar.
)

func scriptOf(r rune) *script {
	const firstThai = '\u0e00' // All of these scripts lie above it.
	switch {
	case r < firstThai || !unicode.IsLetter(r):
		return nil
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Hangul, r):
		return hangul
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.Is(unicode.Katakana, r):
		return katakana
	case unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return abugida
	}
	return nil
}

// firstRun returns the longest start of text that is in one unspaced script, or in none.
func firstRun(text string) (string, *script) {
	const longVowel = 'ー' // Shared by both kana, so Unicode gives it to neither.
	first, _ := utf8.DecodeRuneInString(text)
	script := scriptOf(first)
	for i, r := range text {
		if scriptOf(r) != script && r != longVowel && !unicode.IsMark(r) {
			return text[:i], script
		}
	}
	return text, script
}

// grams yields every sequence of n characters in run, marks staying with their letters.
func grams(run string, n int) iter.Seq[string] {
	return func(yield func(string) bool) {
		first, last := graphemes.FromString(run), graphemes.FromString(run)
		for range n - 1 {
			last.Next()
		}
		for first.Next() && last.Next() {
			if !yield(run[first.Start():last.End()]) {
				return
			}
		}
	}
}
