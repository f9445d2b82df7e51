package drive

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime is the user and system time of a process, to the nanosecond, plus that of the children it has waited for.
func cpuTime(pid int) (time.Duration, error) {
	const schedulerClock = 2 // With the pid, this is the id that clock_getcpuclockid(3) gives.
	var own unix.Timespec
	if err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &own); err != nil {
		return 0, fmt.Errorf("reading the CPU clock: %w", err)
	}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	children, err := childrenTime(string(stat))
	return time.Duration(own.Nano()) + children, err
}

// childrenTime reads cutime and cstime. They come in ticks, so a server with children needs a long batch.
func childrenTime(stat string) (time.Duration, error) {
	const tick, fieldsBefore = 10 * time.Millisecond, 13
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]) // The name may hold anything.
	var user, system int64
	_, err := fmt.Sscan(strings.Join(fields[fieldsBefore:], " "), &user, &system)
	return time.Duration(user+system) * tick, err
}

// peakBytes is the most memory that a live process has had resident, or 0 once it has ended.
// The ru_maxrss of a finished child will not do: it starts from the parent's peak.
func peakBytes(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(peak, &kibibytes)
	return kibibytes << 10
}
