//go:build !linux

package quickjs

import (
	"os"
	"time"

	"github.com/ratstack/ratstack/sandbox"
)

func executable() (string, error) { return os.Executable() }

// restrict does nothing: only Linux lets one process limit another.
func restrict(int, sandbox.Limits) error { return nil }

// processorTime is unknown, so computing is measured by the wall clock.
func processorTime(int) (used time.Duration, known bool) { return 0, false }
