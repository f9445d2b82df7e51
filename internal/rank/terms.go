package rank

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"golang.org/x/text/unicode/norm"
)

// longestStemmed is in bytes. Anything longer is no word, and the stemmers are not linear.
const longestStemmed = 64

// queryTerms returns the distinct terms of a query.
func queryTerms(text string) []string {
	var terms []string
	var previous *script
	for word, script := range words(text) {
		switch {
		case script == nil:
			terms = append(terms, wordTerms(word)...)
		case script == hiragana && (previous == han || previous == katakana):
			// Endings and particles: the stop words of Japanese.
		default:
			before := len(terms)
			if terms = slices.AppendSeq(terms, grams(word, script.gram)); len(terms) == before {
				terms = append(terms, word)
			}
		}
		previous = script
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// documentTerms returns the terms under which a word is indexed. An unspaced
// run gives its shorter grams too, for queries shorter than a whole one.
func documentTerms(word string, script *script) []string {
	if script == nil {
		return wordTerms(word)
	}
	var terms []string
	for n := 1; n <= script.gram; n++ {
		terms = slices.AppendSeq(terms, grams(word, n))
	}
	return terms
}

// nameKey is equal for names that differ only in case, accents, Unicode form or what separates their words.
func nameKey(name string) string {
	folded := fold(normalize(name))
	separates := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }
	return cmp.Or(strings.Join(strings.FieldsFunc(folded, separates), ""), folded)
}

// wordTerms returns the terms of a word in a spaced script. An identifier
// gives its parts and also their join, so that "javascript" finds "JavaScript".
func wordTerms(word string) []string {
	folded := slices.Collect(parts(word))
	for i, part := range folded {
		folded[i] = fold(part)
	}
	if len(folded) > 1 {
		folded = append(folded, strings.Join(folded, ""))
	}
	// A version is often left out, as in "oauth" for "OAuth2". Shorter words, as in "ec2", mean nothing without it.
	if len(folded) > 0 {
		whole := folded[len(folded)-1]
		if bare := strings.TrimRight(whole, "0123456789."); bare != whole && len(bare) > 2 {
			folded = append(folded, bare)
		}
	}
	terms := folded[:0]
	for _, part := range folded {
		if part = strings.TrimSuffix(part, "'s"); part != "" && !stopWords()[part] {
			terms = append(terms, stem(part))
		}
	}
	return terms
}

// fold removes the differences that people ignore when they type: letter case,
// accents and invisible characters.
func fold(word string) string {
	var folded strings.Builder
	folded.Grow(len(word))
	var base rune
	for _, r := range norm.NFD.String(word) {
		if r >= utf8.RuneSelf && isIgnored(r, base) {
			continue
		}
		base = unicode.ToLower(unicode.ToUpper(r)) // By way of upper case, ς meets σ and ı meets i.
		if plain := plainSpelling(base); plain != "" {
			folded.WriteString(plain)
		} else {
			folded.WriteRune(base)
		}
	}
	return norm.NFC.String(folded.String())
}

// isIgnored reports whether r is invisible, or an optional mark on base.
// Elsewhere, as in й and the scripts of India, a mark makes another letter.
func isIgnored(r, base rune) bool {
	const breve = '\u0306'
	if !unicode.Is(unicode.Mn, r) {
		return unicode.Is(unicode.Cf, r)
	}
	return unicode.In(base, unicode.Latin, unicode.Greek, unicode.Arabic, unicode.Hebrew) ||
		unicode.Is(unicode.Cyrillic, base) && r != breve
}

// plainSpelling covers the characters that Unicode does not decompose.
func plainSpelling(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'ø':
		return "o"
	case 'ł':
		return "l"
	case 'đ':
		return "d"
	case '’':
		return "'"
	}
	return ""
}

// stem takes Latin letters for English and Cyrillic ones for Russian, since a
// query is too short to tell its language.
func stem(word string) string {
	if len(word) > longestStemmed {
		return word
	}
	env := snowballstem.NewEnv(word)
	if first, _ := utf8.DecodeRuneInString(word); unicode.Is(unicode.Cyrillic, first) {
		russian.Stem(env)
	} else {
		english.Stem(env)
	}
	return env.Current()
}
