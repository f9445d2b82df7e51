package pattern

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratstack/ratstack/internal/seeded"
)

func TestATableAgreesWithPackageRegexp(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"^", "$", "a", "b", "K", ".", "[a-b]", "[^a]", `\d`, `\b`, "é", "(a|b1)", "(?:ab)", "|", "*", "+", "?", "{2}", "{1,3}", "(?i)", "(?s)", "(?m)", `\z`,
	})
	texts := rapid.StringOfN(rapid.SampledFrom([]rune("aabb1kK \néK")), 0, 5, -1)
	tables := 0
	seeded.Check(t, func(t *rapid.T) {
		for range 5 {
			expression := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "expression"), "")
			p, err := Compile(expression)
			if err != nil {
				continue
			}
			general := regexp.MustCompile(expression)
			for p.table.Load() == nil {
				p.Match(nil)
			}
			tables += min(1, len(*p.table.Load()))
			for range 30 {
				if text := texts.Draw(t, "text"); p.Match([]byte(text)) != general.MatchString(text) {
					t.Fatalf("%q on %q: regexp says %t", expression, text, general.MatchString(text))
				}
			}
		}
	})
	if tables < 250 {
		t.Errorf("only %d of 500 expressions had a table", tables)
	}
}

func TestAnExpressionWithTooManyStatesHasNoTable(t *testing.T) {
	if got := newTable("a.{20}$"); len(*got) != 0 {
		t.Errorf("it has %d states", len(*got))
	}
}
