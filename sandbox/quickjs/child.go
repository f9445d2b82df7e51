package quickjs

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// grace is the time between SIGTERM and SIGKILL.
const grace = 250 * time.Millisecond

// A child is a process that will run one program.
type child struct {
	process *os.Process
	stdin   *os.File
	// stdout also carries the child's stderr, so that a crash report arrives in order.
	stdout *os.File
	// exited is closed once the process is reaped, and state says how it ended.
	exited chan struct{}
	state  *os.ProcessState

	stopping sync.Once
}

// spawn starts a child with an empty environment, in a process group of its own.
func spawn(path string, args ...string) (*child, error) {
	theirStdin, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(theirStdin)
	stdout, theirStdout, err := os.Pipe()
	if err != nil {
		closeAll(stdin)
		return nil, err
	}
	defer closeAll(theirStdout)

	c := &child{stdin: stdin, stdout: stdout, exited: make(chan struct{})}
	started := make(chan error)
	go c.live(path, args, []*os.File{theirStdin, theirStdout, theirStdout}, started)
	if err := <-started; err != nil {
		closeAll(stdin, stdout)
		return nil, err
	}
	return c, nil
}

// live starts the process and reaps it.
func (c *child) live(path string, args []string, streams []*os.File, started chan<- error) {
	// Linux kills the child when the thread that started it ends, so that thread is kept until then.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(c.exited)

	var err error
	c.process, err = os.StartProcess(path, args, &os.ProcAttr{Env: []string{}, Files: streams, Sys: isolation()})
	started <- err
	if err == nil {
		c.state, _ = c.process.Wait() // It fails only if the process is already reaped.
	}
}

// stop ends the child and returns once it is reaped.
func (c *child) stop() {
	c.stopping.Do(func() {
		// Windows has no SIGTERM.
		if err := c.process.Signal(syscall.SIGTERM); err == nil || errors.Is(err, os.ErrProcessDone) {
			select {
			case <-c.exited:
			case <-time.After(grace):
			}
		}
		_ = c.process.Kill() // It fails only if the process is gone.
		<-c.exited
		closeAll(c.stdin, c.stdout)
	})
}

// closeAll closes pipes, which hold nothing that a failed close could lose.
func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}
