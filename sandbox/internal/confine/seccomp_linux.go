//go:build linux && (amd64 || arm64)

package confine

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// filter allows what the Go runtime, and the C library of a cgo build, need to compute.
func filter() []unix.SockFilter {
	return slices.Concat(
		nativeCallsOnly(),
		allow(unix.SYS_READ, unix.SYS_WRITE, unix.SYS_EPOLL_PWAIT, unix.SYS_FUTEX,
			unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_MADVISE, unix.SYS_BRK,
			unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK,
			unix.SYS_NANOSLEEP, unix.SYS_CLOCK_NANOSLEEP, unix.SYS_SCHED_YIELD, unix.SYS_RESTART_SYSCALL,
			unix.SYS_CLOCK_GETTIME, unix.SYS_GETTIMEOFDAY, unix.SYS_GETRANDOM, unix.SYS_GETPID, unix.SYS_GETTID,
			unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ, unix.SYS_EXIT, unix.SYS_EXIT_GROUP),
		// RLIMIT_DATA counts neither shared nor stack mappings.
		allowIf(unix.SYS_MMAP, 3, unix.MAP_SHARED|unix.MAP_GROWSDOWN, 0),
		allowIf(unix.SYS_CLONE, 0, unix.CLONE_THREAD, unix.CLONE_THREAD),
		allowIf(unix.SYS_TGKILL, 0, ^uint32(0), uint32(os.Getpid())),
		// A filter cannot see the flags of clone3. On ENOSYS, the C library falls back to clone.
		when(unix.SYS_CLONE3, fail(unix.ENOSYS)),
		[]unix.SockFilter{fail(unix.EPERM)},
	)
}

// Offsets in the kernel's struct seccomp_data.
const (
	numberOffset       = 0
	architectureOffset = 4
	argumentsOffset    = 16
)

// nativeCallsOnly refuses another architecture's calls, whose numbers mean other things, and loads the call's number.
func nativeCallsOnly() []unix.SockFilter {
	native := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		native = unix.AUDIT_ARCH_AARCH64
	}
	return []unix.SockFilter{load(architectureOffset), branch(native, 1, 0), fail(unix.EPERM), load(numberOffset)}
}

func allow(calls ...uint32) []unix.SockFilter {
	var rules []unix.SockFilter
	for _, call := range calls {
		rules = append(rules, when(call, verdict(unix.SECCOMP_RET_ALLOW))...)
	}
	return rules
}

// allowIf allows a call if the masked low half of an argument equals want, and otherwise refuses it.
func allowIf(call, argument, mask, want uint32) []unix.SockFilter {
	return when(call,
		load(argumentsOffset+8*argument),
		unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: mask},
		branch(want, 0, 1),
		verdict(unix.SECCOMP_RET_ALLOW),
		fail(unix.EPERM))
}

// when runs body for one call. The body must end in a verdict, since it may overwrite the call's number.
func when(call uint32, body ...unix.SockFilter) []unix.SockFilter {
	return append([]unix.SockFilter{branch(call, 0, uint8(len(body)))}, body...)
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func branch(value uint32, skipIfEqual, skipIfNot uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: skipIfEqual, Jf: skipIfNot}
}

func verdict(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

func fail(errno unix.Errno) unix.SockFilter { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// filterSystemCalls puts every thread under the filter.
func filterSystemCalls() error {
	// The filter must be loaded by the thread that gave up new privileges.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	rules := filter()
	program := unix.SockFprog{Len: uint16(len(rules)), Filter: &rules[0]}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP,
		unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	switch {
	case errno != 0:
		return errno
	case thread != 0:
		return fmt.Errorf("thread %d did not take it", thread)
	}
	return nil
}
