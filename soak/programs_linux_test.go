//go:build soak

package soak_test

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ratstack/ratstack/client"
	"github.com/ratstack/ratstack/sandbox"
	"github.com/ratstack/ratstack/starter/core"
	"github.com/ratstack/ratstack/surface/codemode"
)

var runs = flag.Int("runs", 5000, "how many programs to run")

var runaways = []struct {
	code string
	kind sandbox.Kind
}{
	{`for (;;) {}`, sandbox.Timeout},
	{`Array.prototype.reverse.call({length: 2 ** 52})`, sandbox.Timeout},
	{`for (;;) console.log("x".repeat(1000))`, sandbox.Timeout},
	{`const held = []; for (;;) held.push(new Uint8Array(8e6).fill(1)), await tools.search()`, sandbox.Memory},
	{`for (;;) tools.inspectFile({path: "doc.go"})`, sandbox.Limit},
	{`return "x".repeat(5e6)`, sandbox.Limit},
	{`const down = () => down() + 1; down()`, sandbox.Threw},
	{`await new Promise(() => {})`, sandbox.Stuck},
}

// A server is the starter's real binary.
type server struct {
	client.Client
	pid int
}

func startServer(t *testing.T) server {
	binary := filepath.Join(t.TempDir(), "ratstack")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "../cmd/ratstack").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	cmd := exec.CommandContext(t.Context(), binary, "serve", "--port", "0")
	stderr, _ := cmd.StderrPipe() // It cannot fail before Start.
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	go io.Copy(os.Stderr, stderr) //nolint:errcheck // It ends with the server.
	_, url, _ := strings.Cut(strings.TrimSpace(line), " at ")
	return server{client.Client{URL: url, HTTP: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 8}}}, cmd.Process.Pid}
}

type footprint struct{ megabytes, descriptors, children int }

// footprint waits for the children that are being ended, and for the server to drop our connections.
func (s server) footprint(t *testing.T) (f footprint) {
	s.HTTP.CloseIdleConnections()
	time.Sleep(time.Second)
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	_, resident, _ := strings.Cut(string(status), "RssAnon:")
	if _, scanErr := fmt.Sscan(resident, &f.megabytes); err != nil || scanErr != nil {
		t.Fatal(err, scanErr)
	}
	f.megabytes >>= 10
	descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.pid))
	f.descriptors = len(descriptors)
	processes, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range processes {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", s.pid)) {
			f.children++ // Zombies too.
		}
	}
	return f
}

// run runs the programs numbered from up to end, four at a time. Every tenth is a runaway.
func (s server) run(t *testing.T, from, end int) {
	var next atomic.Int64
	var workers sync.WaitGroup
	next.Store(int64(from))
	for range 4 {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < end && !t.Failed(); i = int(next.Add(1)) - 1 {
				if err := s.runOne(t.Context(), i); err != nil {
					t.Errorf("program %d: %v", i, err)
				}
			}
		})
	}
	workers.Wait()
}

func (s server) runOne(ctx context.Context, i int) error {
	if i%10 == 0 {
		runaway := runaways[i/10%len(runaways)]
		_, err := codemode.Execute.CallVia(ctx, s, codemode.Program{Code: runaway.code})
		if failure, _ := errors.AsType[codemode.ExecuteError](err); failure.Kind != runaway.kind {
			return fmt.Errorf("%s ended as %q, not %q: %w", runaway.code, failure.Kind, runaway.kind, err)
		}
		return nil
	}
	run, err := codemode.Execute.CallVia(ctx, s, codemode.Program{Code: fmt.Sprintf(`(await tools.inspectFile({path: "doc.go"})).path + %d`, i)})
	if err == nil && string(run.Result) != fmt.Sprintf(`"doc.go%d"`, i) {
		return fmt.Errorf("the result is %s", run.Result)
	}
	return err
}

// runBesideOrdinaryCalls returns how many of those were answered meanwhile, and the slowest.
func (s server) runBesideOrdinaryCalls(t *testing.T, from, end int) (answered int, slowest time.Duration) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.run(t, from, end)
	}()
	for ; ; answered++ {
		select {
		case <-done:
			return answered, slowest
		case <-time.After(10 * time.Millisecond):
		}
		start := time.Now()
		if stats, err := core.InspectFile.CallVia(t.Context(), s, core.Target{Path: "doc.go"}); err != nil || stats.Lines == 0 {
			t.Errorf("an ordinary call: %+v, %v", stats, err)
		}
		slowest = max(slowest, time.Since(start))
	}
}

func TestRunawayProgramsLeaveTheServerFlat(t *testing.T) {
	s := startServer(t)
	warmUp := max(*runs/10, 10*len(runaways))
	s.run(t, 0, warmUp)
	before := s.footprint(t)
	answered, slowest := s.runBesideOrdinaryCalls(t, warmUp, *runs)
	after := s.footprint(t)

	t.Logf("after %d runs %+v, after %d %+v; %d ordinary calls answered, the slowest in %v", warmUp, before, *runs, after, answered, slowest)
	const collectorSlack = 10 // In megabytes: how far the heap swings between collections.
	if after.megabytes > before.megabytes+collectorSlack || after.descriptors > before.descriptors || after.children != 1 || answered == 0 {
		t.Error("the server has grown, or has another child than its spare")
	}
}
