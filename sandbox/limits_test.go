package sandbox_test

import (
	"testing"
	"time"

	"github.com/ratstack/ratstack/sandbox"
)

func TestWithDefaults(t *testing.T) {
	got := sandbox.Limits{Calls: 3, LogBytes: -1}.WithDefaults()
	want := sandbox.Limits{
		Time: 10 * time.Second, Compute: time.Second, MemoryBytes: 128 << 20, Calls: 3,
		CallsAtOnce: 8, InputBytes: 8 << 20, ResultBytes: 1 << 20, LogBytes: 64 << 10,
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
