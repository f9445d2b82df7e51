package mcp

import (
	"sync"
	"time"

	"github.com/ratstack/ratstack/capability"
)

// A progressRelay passes on what MCP allows: progress that grows, at a bounded rate, until the result.
type progressRelay struct {
	mu   sync.Mutex
	send func(capability.Progress) // Nil once stopped.
	sent int
	done int64
	at   time.Time
}

func (r *progressRelay) report(progress capability.Progress) {
	const burst, pause = 100, 50 * time.Millisecond
	r.mu.Lock()
	defer r.mu.Unlock()
	tooSoon := r.sent >= burst && time.Since(r.at) < pause && progress.Done != progress.Total
	if r.send == nil || r.sent > 0 && progress.Done <= r.done || tooSoon {
		return
	}
	r.sent, r.done, r.at = r.sent+1, progress.Done, time.Now()
	r.send(progress)
}

func (r *progressRelay) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.send = nil
}
