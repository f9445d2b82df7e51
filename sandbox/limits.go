package sandbox

import "time"

// WithDefaults returns l with the default in place of every field that is not positive.
func (l Limits) WithDefaults() Limits {
	return Limits{
		Time:        positiveOr(l.Time, 10*time.Second),
		Compute:     positiveOr(l.Compute, time.Second),
		MemoryBytes: positiveOr(l.MemoryBytes, 128<<20),
		Calls:       positiveOr(l.Calls, 1000),
		CallsAtOnce: positiveOr(l.CallsAtOnce, 8),
		InputBytes:  positiveOr(l.InputBytes, 8<<20),
		ResultBytes: positiveOr(l.ResultBytes, 1<<20),
		LogBytes:    positiveOr(l.LogBytes, 64<<10),
	}
}

func positiveOr[T int | time.Duration](value, fallback T) T {
	if value > 0 {
		return value
	}
	return fallback
}
