package quickjs

import "time"

// A meter measures a child's computing since it was last resumed. Where the system tells, it counts
// processor time, so that a busy machine does not fail an honest program.
type meter struct {
	pid   int
	limit time.Duration
	timer *time.Timer
	base  time.Duration
}

func (m *meter) started() bool { return m.timer != nil }

func (m *meter) restart() {
	m.base, _ = processorTime(m.pid)
	if m.started() {
		m.timer.Reset(m.limit)
	} else {
		m.timer = time.NewTimer(m.limit)
	}
}

// alarm rings when the limit may have been reached.
func (m *meter) alarm() <-chan time.Time {
	if !m.started() {
		return nil
	}
	return m.timer.C
}

// spent is asked after the alarm. If some of the allowance is left, it sets the alarm again.
func (m *meter) spent() bool {
	now, known := processorTime(m.pid)
	left := m.limit - (now - m.base)
	if !known || left <= 0 {
		return true
	}
	m.timer.Reset(max(left, time.Millisecond))
	return false
}
