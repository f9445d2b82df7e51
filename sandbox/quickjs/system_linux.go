package quickjs

import (
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ratstack/ratstack/sandbox"
)

// executable names the running binary even after a deploy has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

func isolation() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// restrict has the kernel back up the limits, in case the engine or the host fails to.
func restrict(pid int, limits sandbox.Limits) error {
	// The allocator maps up to twice what it hands out, and copies to grow. The rest is for Go and esbuild.
	data := 3*min(uint64(limits.MemoryBytes), 1<<50) + 256<<20
	if raceDetector {
		data = unix.RLIM_INFINITY // It maps terabytes.
	}
	seconds := uint64(limits.Time/time.Second) + 2
	return errors.Join(lower(pid, unix.RLIMIT_DATA, data), lower(pid, unix.RLIMIT_CPU, seconds))
}

// lower sets a resource limit, unless a stricter one was inherited.
func lower(pid, resource int, value uint64) error {
	var inherited unix.Rlimit
	if err := unix.Prlimit(pid, resource, nil, &inherited); err != nil {
		return err
	}
	value = min(value, inherited.Cur)
	return unix.Prlimit(pid, resource, &unix.Rlimit{Cur: value, Max: value}, nil)
}

// processorTime reads the clock that clock_getcpuclockid(3) names.
func processorTime(pid int) (used time.Duration, known bool) {
	const schedulerClock = 2
	var now unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &now)
	return time.Duration(now.Nano()), err == nil
}
