// Package nearest finds the names that a mistyped one was meant to be.
package nearest

import (
	"slices"
	"strings"
	"unicode"
)

// compared bounds the work that one very long name can cause.
const compared = 64

// Names returns the n candidates nearest to name, nearest first.
func Names(name string, candidates []string, n int) (names []string) {
	var distances []int
	typed, other := fold(nil, name), []rune(nil)
	for _, candidate := range candidates {
		other = fold(other[:0], candidate)
		if len(names) == n && max(len(typed)-len(other), len(other)-len(typed)) >= distances[n-1] {
			continue // The lengths alone put it further off than those in hand.
		}
		d := distance(typed, other)
		if i, _ := slices.BinarySearch(distances, d+1); i < n {
			kept := min(n, len(names)+1)
			names, distances = slices.Insert(names, i, candidate)[:kept], slices.Insert(distances, i, d)[:kept]
		}
	}
	return names
}

// Alike reports whether a is probably a slip for b.
func Alike(a, b string) bool {
	x, y := fold(nil, a), fold(nil, b)
	return distance(x, y) <= max(1, (len(y)+1)/3)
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

// fold appends name without what naming styles disagree on: letter case, dashes and underscores.
func fold(runes []rune, name string) []rune {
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
