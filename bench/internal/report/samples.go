// Package report turns samples into Markdown tables.
package report

import (
	"fmt"
	"slices"
)

// Median is the middle of one or more samples.
func Median[T ~int64 | ~float64](samples []T) T {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// spread is half the samples' range, as a share of their median.
func spread(samples []float64) float64 {
	return (slices.Max(samples) - slices.Min(samples)) / 2 / Median(samples)
}

// A Unit writes a figure for people.
type Unit func(float64) string

// Nanoseconds is the unit of a time.Duration.
func Nanoseconds(n float64) string { return scaled(n, "ns", "µs", "ms", "s") }

// Bytes counts in powers of 1,000.
func Bytes(n float64) string { return scaled(n, "B", "kB", "MB", "GB") }

func scaled(n float64, units ...string) string {
	for ; n >= 999.5 && len(units) > 1; units = units[1:] {
		n /= 1000
	}
	return fmt.Sprintf("%.3g %s", n, units[0])
}
