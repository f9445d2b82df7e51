// Package nearest finds the names that a mistyped one was meant to be.
package nearest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// compared bounds the work that one very long name can cause.
const compared = 64

// Names returns the n candidates nearest to name, nearest first.
func Names(name string, candidates []string, n int) []string {
	typed := fold(name)
	distances := make(map[string]int, len(candidates))
	for _, candidate := range candidates {
		distances[candidate] = distance(typed, fold(candidate))
	}
	sorted := slices.Clone(candidates)
	slices.SortStableFunc(sorted, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return sorted[:min(n, len(sorted))]
}

// Alike reports whether a is probably a slip for b.
func Alike(a, b string) bool {
	x, y := fold(a), fold(b)
	return distance(x, y) <= max(1, len(y)/3)
}

// Hint returns `; did you mean "x"?` when one candidate is a likely match,
// else the nearest few, and "" when there are no candidates.
func Hint(name string, candidates []string) string {
	names := Names(name, candidates, 5)
	switch {
	case len(names) == 0:
		return ""
	case len(names) == 1 || Alike(name, names[0]):
		return `; did you mean "` + names[0] + `"?`
	}
	return `; the nearest are "` + strings.Join(names, `", "`) + `"`
}

// fold drops what naming styles disagree on: letter case, dashes and underscores.
func fold(name string) []rune {
	var runes []rune
	for _, r := range name[:min(len(name), compared)] {
		if r != '-' && r != '_' {
			runes = append(runes, unicode.ToLower(r))
		}
	}
	return runes
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b []rune) int {
	var twoUp, oneUp, row [compared + 1]uint8
	for j := range row {
		row[j] = uint8(j)
	}
	for i := range a {
		twoUp, oneUp = oneUp, row
		row[0] = uint8(i + 1)
		for j := range b {
			row[j+1] = min(oneUp[j+1], row[j], oneUp[j]) + 1
			if a[i] == b[j] {
				row[j+1] = oneUp[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoUp[j-1]+1)
			}
		}
	}
	return int(row[len(b)])
}
