package drive

import (
	"os"
	"syscall"
	"testing"
	"time"
)

func TestChildrenTime(t *testing.T) {
	got, err := childrenTime("7 (a) b c) S 1 7 7 0 -1 4194560 100 200 0 0 11 22 30 4 20 0 5 0")
	if err != nil || got != 340*time.Millisecond {
		t.Errorf("got %v and %v, want 340ms", got, err)
	}
}

func TestCPUTimeAgreesWithGetrusage(t *testing.T) {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			t.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	const slack = 20 * time.Millisecond // Other threads are accounted for only at scheduler ticks.
	for deadline := time.Now().Add(10 * time.Second); used() < 5*slack && time.Now().Before(deadline); {
		continue
	}
	before := used()
	got, err := cpuTime(os.Getpid())
	if after := used(); err != nil || got < before-slack || got > after+slack {
		t.Errorf("got %v and %v, want from %v to %v", got, err, before, after)
	}
}

func TestAGoodReplyDoesNotExcuseTheNext(t *testing.T) {
	check := Gives(map[string]int{"a": 1, "b": 2}).remembering()
	for _, c := range []struct {
		body          string
		refused, good bool
	}{
		{`{"b":2, "a":1}`, false, true},
		{`{"b":2, "a":1}`, false, true},
		{`{"b":2, "a":1}`, true, false},
		{`{"b":2, "a":7}`, false, false},
		{`{"b":2}`, false, false},
	} {
		if err := check(Reply{c.refused, []byte(c.body)}); (err == nil) != c.good {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
