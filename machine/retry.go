package machine

import (
	"cmp"
	"math"
	"time"
)

// Retry says when a state's work is tried again. The zero value tries it once.
// A [Crash] is never retried.
type Retry struct {
	// Attempts is the most times that the work runs, the first included.
	Attempts int
	// Delay is the pause after the first attempt. It doubles after each further one.
	Delay time.Duration
	// MaxDelay caps the pause. Zero means no cap.
	MaxDelay time.Duration
	// If picks the errors that are worth another attempt. Nil picks all.
	If func(error) bool
}

func (r Retry) isSet() bool {
	return r.Attempts != 0 || r.Delay != 0 || r.MaxDelay != 0 || r.If != nil
}

func (r Retry) allows(failures int, err error) bool {
	return failures < r.Attempts && (r.If == nil || r.If(err))
}

// pause is how long to wait before the next attempt.
func (r Retry) pause(failures int) time.Duration {
	if failures == 0 || r.Delay == 0 {
		return 0
	}
	limit, doublings := cmp.Or(r.MaxDelay, math.MaxInt64), failures-1
	if r.Delay > limit>>doublings { // Compared this way round, it cannot overflow.
		return limit
	}
	return r.Delay << doublings
}
