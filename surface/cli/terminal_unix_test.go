//go:build unix

package cli_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/testapp"
	"github.com/ratstack/ratstack/ratstacktest"
)

// A terminal is a real one, with a command running on it.
type terminal struct {
	t        *testing.T
	keyboard io.Writer
	screen   *bufio.Reader
	status   chan int
}

func onTerminal(ctx context.Context, t *testing.T, app ratstack.App, args ...string) terminal {
	user, device, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = user.Close(), device.Close() })
	term := terminal{t, user, bufio.NewReader(user), make(chan int, 1)}
	instance := ratstacktest.Start(t, app).Instance
	go func() {
		term.status <- instance.Run(ctx, args, ratstack.Streams{In: device, Out: device, Err: device})
		fmt.Fprint(device, "\x00")
	}()
	return term
}

// until returns what is shown up to and including text.
func (term terminal) until(text string) string {
	var shown strings.Builder
	for !strings.HasSuffix(shown.String(), text) {
		b, err := term.screen.ReadByte()
		if err != nil || b == 0 {
			term.t.Fatalf("%q never came after %q", text, &shown)
		}
		shown.WriteByte(b)
	}
	return shown.String()
}

func TestAGatedCommandAsksAtATerminal(t *testing.T) {
	for answer, want := range map[string]int{"y\n": 0, "YES\n": 0, "\n": 5, "no\n": 5, "\x04": 5} {
		term := onTerminal(t.Context(), t, shop(), "refund", "--text", "all\x1b[2K")
		if shown := term.until("[y/N] "); !strings.Contains(shown, `text: all\u001b[2K`) {
			t.Errorf("the question is %q", shown)
		}
		fmt.Fprint(term.keyboard, answer)
		if got := <-term.status; got != want {
			t.Errorf("%q gives exit %d", answer, got)
		}
	}
}

func TestAnInterruptEndsTheQuestion(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	term := onTerminal(ctx, t, shop(), "refund", "--text", "a")
	term.until("[y/N] ")
	interrupt()
	if got := <-term.status; got != 130 {
		t.Errorf("exit %d", got)
	}
}

func TestProgressShowsOnATerminalAndIsErased(t *testing.T) {
	seen := make(chan struct{})
	app := testapp.New()
	app.Capabilities = []capability.Capability{testapp.Echo.Implement(func(ctx context.Context, in testapp.Text) (testapp.Text, error) {
		for {
			capability.Report(ctx, capability.Progress{Done: 1, Total: 4, Message: "reading\n"})
			select {
			case <-seen:
				return in, nil
			case <-time.After(time.Millisecond):
			}
		}
	})}
	term := onTerminal(t.Context(), t, app, "echo", "--text", "done")
	term.until(` 25% reading\u000a`)
	close(seen)
	term.until("\r\x1b[Ktext: done")
}
