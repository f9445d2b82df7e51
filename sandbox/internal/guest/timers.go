//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"slices"
	"sort"
	"time"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
	"github.com/ratstack/ratstack/sandbox/internal/wire"
)

type timer struct {
	id       float64
	due      time.Time
	callback engine.Value
}

// timers holds those that are set, soonest first.
type timers struct {
	queue []timer
	count float64
}

// firstID is no number that a program would compute, so an id that is left as the result can be told.
const firstID = 0x71e3_5eed_0000

func (t *timers) isID(v engine.Value) bool {
	return v.Float() > firstID && v.Float() <= firstID+t.count
}

func (t *timers) dueBefore(deadline time.Time) bool {
	return len(t.queue) > 0 && t.queue[0].due.Before(deadline)
}

// untilNext returns the N of a Wait frame.
func (t *timers) untilNext() int64 {
	if len(t.queue) == 0 {
		return wire.Forever
	}
	return int64(max(time.Until(t.queue[0].due), 0))
}

// setTimer is host.setTimer(callback, ms).
func (g *guest) setTimer(args []engine.Value) (engine.Value, error) {
	const longest = 1 << 40 // Milliseconds that still fit a Duration.
	due := time.Now()
	if ms := args[1].Float(); ms > 0 {
		due = due.Add(time.Duration(min(ms, longest) * float64(time.Millisecond)))
	}
	t := &g.timers
	t.count++
	place := sort.Search(len(t.queue), func(i int) bool { return t.queue[i].due.After(due) })
	t.queue = slices.Insert(t.queue, place, timer{id: firstID + t.count, due: due, callback: args[0].Keep()})
	return g.vm.Number(firstID + t.count), nil
}

// clearTimer is clearTimeout(id).
func (g *guest) clearTimer(args []engine.Value) (engine.Value, error) {
	t := &g.timers
	if i := slices.IndexFunc(t.queue, func(set timer) bool { return set.id == args[0].Float() }); i >= 0 {
		t.queue[i].callback.Free()
		t.queue = slices.Delete(t.queue, i, i+1)
	}
	return g.vm.Undefined(), nil
}

func (g *guest) fireTimer() error {
	callback := g.timers.queue[0].callback
	defer callback.Free()
	g.timers.queue = g.timers.queue[1:]
	promise, err := callback.Call()
	g.ticking = append(g.ticking, promise)
	return err
}

// checkTimerCallbacks returns what a timer's callback threw, since nothing in the program can catch it.
func (g *guest) checkTimerCallbacks() (thrown error) {
	g.ticking = slices.DeleteFunc(g.ticking, func(promise engine.Value) bool {
		if thrown != nil || promise.Pending() {
			return false
		}
		var value engine.Value
		value, thrown = promise.Settled()
		value.Free()
		promise.Free()
		return true
	})
	return thrown
}
