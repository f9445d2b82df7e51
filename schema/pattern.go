package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

// Clients compile a published pattern as JavaScript in Unicode mode, and some give up on a whole
// server over one that fails. These recognise the syntax that means the same in Go and JavaScript.
// The dot and \s do not: JavaScript counts more characters as line ends and as spaces.
var (
	sharedSyntax = sync.OnceValue(func() *regexp.Regexp {
		const escape = `\\[dDwWbBtnrfv^$\\.*+?()\[\]{}|/]|\\x[0-9a-fA-F]{2}|\\[pP]\{[A-Z][a-z]?\}`
		const class = `\[([^\\\[\]]|\\-|` + escape + `)+\]`
		return regexp.MustCompile(`^([^\\\[\]{}.]|\{[0-9]+(,[0-9]*)?\}|` + escape + `|` + class + `)*$`)
	})
	goOnlySyntax = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\(\?[^:]|\[(\\.|[^\\\]])*(\\[dDwW]|\\[pP]\{\w+\})-[^\]]|((^|[^\\\[])(\\\\)*[$^]|\\[bB])[*+?{]|\[\^\]`)
	})
)

// portablePattern returns a pattern that means the same in Go and JavaScript: as it was
// written where that will do, and otherwise spelled out from its syntax tree.
func portablePattern(pattern string) string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || sharedSyntax().MatchString(pattern) && !goOnlySyntax().MatchString(pattern) {
		return pattern
	}
	dropInnerLineAnchors(tree, true, true)
	return spell(tree)
}

// dropInnerLineAnchors leaves them only at the pattern's ends. Go has no look-around, so an anchor is spelled
// as consuming its line break, which elsewhere would refuse valid text. Without it a pattern only accepts more.
func dropInnerLineAnchors(re *syntax.Regexp, atStart, atEnd bool) {
	if re.Op == syntax.OpBeginLine && !atStart || re.Op == syntax.OpEndLine && !atEnd {
		re.Op = syntax.OpEmptyMatch
	}
	for i, sub := range re.Sub {
		whole, inRow := re.Op == syntax.OpAlternate || re.Op == syntax.OpCapture, re.Op == syntax.OpConcat
		dropInnerLineAnchors(sub, atStart && (whole || inRow && i == 0), atEnd && (whole || inRow && i == len(re.Sub)-1))
	}
}

func spell(re *syntax.Regexp) string {
	var parts []string
	for _, sub := range re.Sub {
		parts = append(parts, spell(sub))
	}
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			parts = append(parts, spellLetter(r, re.Flags&syntax.FoldCase != 0))
		}
	case syntax.OpCharClass:
		return spellClass(re.Rune)
	case syntax.OpAlternate:
		return "(?:" + strings.Join(parts, "|") + ")"
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		if !isOneCharacter(re.Sub[0]) {
			parts[0] = "(?:" + parts[0] + ")"
		}
		return parts[0] + spellRepeat(re)
	}
	return strings.Join(parts, "") + map[syntax.Op]string{
		syntax.OpNoMatch: `[^\s\S]`, syntax.OpAnyChar: `[\s\S]`, syntax.OpAnyCharNotNL: `[^\n]`,
		syntax.OpBeginText: `^`, syntax.OpEndText: `$`, syntax.OpBeginLine: `(?:^|\n)`, syntax.OpEndLine: `(?:$|\n)`,
		syntax.OpWordBoundary: `\b`, syntax.OpNoWordBoundary: `\B`,
	}[re.Op]
}

func isOneCharacter(re *syntax.Regexp) bool {
	return re.Op == syntax.OpCharClass || re.Op == syntax.OpAnyChar || re.Op == syntax.OpAnyCharNotNL || re.Op == syntax.OpLiteral && len(re.Rune) == 1
}

func spellRepeat(re *syntax.Regexp) string {
	switch {
	case re.Op != syntax.OpRepeat:
		return map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}[re.Op]
	case re.Max < 0:
		return fmt.Sprintf("{%d,}", re.Min)
	case re.Max == re.Min:
		return fmt.Sprintf("{%d}", re.Min)
	}
	return fmt.Sprintf("{%d,%d}", re.Min, re.Max)
}

func spellLetter(r rune, anyCase bool) string {
	if !anyCase || unicode.SimpleFold(r) == r {
		return spellRune(r)
	}
	ranges := []rune{r, r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	return spellClass(ranges)
}

// spellClass takes sorted pairs of bounds. A class that reaches both ends of Unicode is written as what it lacks.
func spellClass(ranges []rune) string {
	if len(ranges) == 0 || ranges[0] != 0 || ranges[len(ranges)-1] != unicode.MaxRune {
		return "[" + cmp.Or(spellRanges(ranges), `^\s\S`) + "]"
	}
	var gaps []rune
	for around := range slices.Chunk(ranges[1:len(ranges)-1], 2) {
		gaps = append(gaps, around[0]+1, around[1]-1)
	}
	if lacking := spellRanges(gaps); lacking != "" {
		return "[^" + lacking + "]"
	}
	return `[\s\S]`
}

func spellRanges(ranges []rune) string {
	const beforeSurrogates, afterSurrogates = 0xD7FF, 0xE000 // No text holds one, so no pattern can.
	var text strings.Builder
	for bounds := range slices.Chunk(ranges, 2) {
		low, high := bounds[0], bounds[1]
		if utf16.IsSurrogate(low) {
			low = afterSurrogates
		}
		if utf16.IsSurrogate(high) {
			high = beforeSurrogates
		}
		if low <= high {
			text.WriteString(spellRune(low))
		}
		if low < high {
			text.WriteString("-" + spellRune(high))
		}
	}
	return text.String()
}

// spellRune writes r so that it is itself both in a class and outside one.
func spellRune(r rune) string {
	switch control := strings.IndexRune("\t\n\f\r", r); {
	case control >= 0:
		return `\` + "tnfr"[control:][:1]
	case strings.ContainsRune(`^$\.*+?()[]{}|`, r):
		return `\` + string(r)
	case r == '-' || unicode.IsControl(r):
		return fmt.Sprintf(`\x%02x`, r)
	}
	return string(r)
}
