//go:build linux && (amd64 || arm64)

package confine

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// The test binary, run again under this name, makes the attempts.
const proberName = "confine-prober"

func TestMain(m *testing.M) {
	if os.Args[0] == proberName {
		probe(os.Args[1] == "confined", os.Args[2], os.Args[3])
		syscall.Exit(0)
	}
	m.Run()
}

// attempts lists what a broken engine might try, each against something that the test made.
func attempts(file, address string) map[string]func() error {
	opened, openErr := os.Open(file)
	dial := func(network string) error {
		_, err := net.Dial(network, address)
		return err
	}
	return map[string]func() error{
		"read a file":       func() error { _, err := os.ReadFile(file); return err },
		"create a file":     func() error { return os.WriteFile(file+".new", nil, 0o600) },
		"look at a file":    func() error { _, err := os.Stat(file); return err },
		"change a file":     func() error { return os.Chmod(file, 0o640) },
		"use an open file":  func() error { _, err := opened.Read(make([]byte, 1)); return errors.Join(openErr, err) },
		"use an inherited":  func() error { _, err := unix.Read(3, make([]byte, 1)); return err },
		"connect over TCP":  func() error { return dial("tcp") },
		"connect over UDP":  func() error { return dial("udp") },
		"fork":              fork,
		"signal the parent": signalParent(),
		"map shared memory": func() error {
			_, err := unix.Mmap(-1, 0, 4096, unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANON)
			return err
		},
		"touch its limits":   func() error { return unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}) },
		"run another binary": func() error { return reached(unix.Exec(file, nil, nil), unix.EACCES) },
	}
}

// reached turns the error that an unconfined process gets into success.
func reached(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}

func fork() error {
	pid, _, errno := syscall.RawSyscall(unix.SYS_CLONE, uintptr(unix.SIGCHLD), 0, 0)
	if errno != 0 {
		return errno
	}
	if pid == 0 {
		_, _, _ = syscall.RawSyscall(unix.SYS_EXIT_GROUP, 0, 0, 0)
	}
	_, err := unix.Wait4(int(pid), nil, 0, nil)
	return reached(err, unix.EPERM)
}

func signalParent() func() error {
	parent := os.Getppid()
	return func() error { return unix.Tgkill(parent, parent, 0) }
}

func probe(confined bool, file, address string) {
	all := attempts(file, address)
	// This thread is older than the filter, and must be under it too.
	work, ready := make(chan struct{}), make(chan struct{})
	var done sync.WaitGroup
	done.Go(func() {
		runtime.LockOSThread()
		close(ready)
		<-work
		for name, attempt := range all {
			fmt.Printf("%s: %v\n", name, attempt() == nil)
		}
	})
	<-ready
	if confined {
		if err := Self(); err != nil {
			fmt.Println(err)
			return
		}
	}
	close(work)
	done.Wait()
	exerciseRuntime()
	fmt.Println("survived")
}

// exerciseRuntime needs new threads, timers, memory and the collector.
func exerciseRuntime() {
	var threads sync.WaitGroup
	for range 8 {
		threads.Go(func() {
			runtime.LockOSThread()
			time.Sleep(time.Millisecond)
			runtime.KeepAlive(make([]byte, 8<<20))
		})
	}
	threads.Wait()
	runtime.GC()
}

func TestSelf(t *testing.T) {
	for mode, succeeds := range map[string]bool{"confined": false, "free": true} {
		t.Run(mode, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "secret")
			if err := os.WriteFile(file, []byte("secret"), 0o600); err != nil {
				t.Fatal(err)
			}
			inherited, err := os.Open(file)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = inherited.Close() })
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = listener.Close() })

			address := listener.Addr().String()
			prober := exec.Cmd{Path: "/proc/self/exe", Args: []string{proberName, mode, file, address}, ExtraFiles: []*os.File{inherited}}
			report, err := prober.CombinedOutput()
			if err != nil || !strings.HasSuffix(string(report), "survived\n") {
				t.Fatalf("%v:\n%s", err, report)
			}
			for name := range attempts(file, address) {
				if want := fmt.Sprintf("%s: %v\n", name, succeeds); !strings.Contains(string(report), want) {
					t.Errorf("no %q in:\n%s", want, report)
				}
			}
		})
	}
}
