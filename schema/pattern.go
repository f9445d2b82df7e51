package schema

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode"
)

// Clients compile a published pattern as JavaScript in Unicode mode, and some give up on a whole
// server over one that fails. These recognise the syntax that Go and JavaScript share.
var (
	sharedSyntax = sync.OnceValue(func() *regexp.Regexp {
		const escape = `\\[dDwWsSbBtnrfv^$\\.*+?()\[\]{}|/]|\\x[0-9a-fA-F]{2}|\\[pP]\{[A-Z][a-z]?\}`
		const class = `\[([^\\\[\]]|\\-|` + escape + `)+\]`
		return regexp.MustCompile(`^([^\\\[\]{}]|\{[0-9]+(,[0-9]*)?\}|` + escape + `|` + class + `)*$`)
	})
	goOnlySyntax = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\(\?[^:]|(\\[dDwWsS]|\})-[^\]]|(^|[^\\\[])[$^][*+?{]|\[\^\]`)
	})
)

// portablePattern returns a pattern that means the same in Go and JavaScript: as it was
// written where that will do, and otherwise spelled out from its syntax tree.
func portablePattern(pattern string) string {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || sharedSyntax().MatchString(pattern) && !goOnlySyntax().MatchString(pattern) {
		return pattern
	}
	return spell(tree)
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
		return "(?:" + parts[0] + ")" + spellRepeat(re)
	}
	return strings.Join(parts, "") + map[syntax.Op]string{
		syntax.OpNoMatch: `[^\s\S]`, syntax.OpAnyChar: `[\s\S]`, syntax.OpAnyCharNotNL: `[^\n]`,
		syntax.OpBeginText: `^`, syntax.OpEndText: `$`, syntax.OpBeginLine: `(?:^|\n)`, syntax.OpEndLine: `(?:$|\n)`,
		syntax.OpWordBoundary: `\b`, syntax.OpNoWordBoundary: `\B`,
	}[re.Op]
}

func spellRepeat(re *syntax.Regexp) string {
	switch {
	case re.Op != syntax.OpRepeat:
		return map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}[re.Op]
	case re.Max < 0:
		return fmt.Sprintf("{%d,}", re.Min)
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

func spellClass(ranges []rune) string {
	if len(ranges) == 0 {
		return `[^\s\S]`
	}
	var class strings.Builder
	for i := 0; i < len(ranges); i += 2 {
		class.WriteString(spellRune(ranges[i]))
		if ranges[i+1] != ranges[i] {
			class.WriteString("-" + spellRune(ranges[i+1]))
		}
	}
	return "[" + class.String() + "]"
}

func spellRune(r rune) string {
	if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) {
		return string(r)
	}
	return fmt.Sprintf(`\x%02x`, r)
}
