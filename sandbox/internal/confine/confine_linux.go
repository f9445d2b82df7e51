//go:build linux && (amd64 || arm64)

package confine

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// Self confines the calling process for good. Afterwards it can compute, and use its standard
// streams; it can open no file or socket, start no process and signal no other.
// After an error the process must run nothing that is not trusted.
func Self() error {
	// The runtime opens its poller for the first timer, which it could not do later.
	time.AfterFunc(time.Hour, func() {}).Stop()
	// A fixed count stops the runtime from rereading its cgroup files, which are about to close.
	runtime.GOMAXPROCS(1)

	if err := closeDescriptors(); err != nil {
		return fmt.Errorf("close descriptors: %w", err)
	}
	for _, resource := range []int{unix.RLIMIT_CORE, unix.RLIMIT_FSIZE, unix.RLIMIT_NOFILE} {
		if err := unix.Setrlimit(resource, &unix.Rlimit{}); err != nil {
			return fmt.Errorf("set resource limit %d: %w", resource, err)
		}
	}
	if err := filterSystemCalls(); err != nil {
		return fmt.Errorf("load the seccomp filter: %w", err)
	}
	return nil
}

// closeDescriptors closes what the process inherited and what other packages' inits opened.
// It spares the standard streams and the runtime's poller.
func closeDescriptors() error {
	const table = "/proc/self/fd/"
	entries, err := os.ReadDir(table)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		fd, err := strconv.Atoi(entry.Name())
		if err != nil || fd <= 2 {
			continue
		}
		target, _ := os.Readlink(table + entry.Name())
		if target != "anon_inode:[eventpoll]" && target != "anon_inode:[eventfd]" {
			_ = unix.Close(fd) // Linux frees the descriptor even when it reports an error.
		}
	}
	return nil
}
