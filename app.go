// Package ratstack makes an app of capabilities and cartridges: one program that is a command
// line and, with the surfaces' cartridges, a REST, RPC and MCP server with code mode.
package ratstack

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/need"
)

// An App is the whole program, as data. Only Name is required.
type App struct {
	Name        string
	Version     string
	Description string

	Capabilities []capability.Capability
	Cartridges   []Cartridge

	// Middleware runs around every call, inside that of the cartridges.
	Middleware []capability.Middleware
	// Approver is the policy for gated calls: [capability.AskCaller] by default.
	Approver capability.Approver
	Limits   capability.Limits
	// Logger is slog's default by default.
	Logger *slog.Logger
	// Swaps replace dependencies, for tests.
	Swaps []need.Swap
}

// Streams are a command's standard input, output and error. A nil one is the process's own.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Main runs the command that the process's arguments name, and exits.
// An interrupt or SIGTERM cancels the command's context, and a second one ends the process.
func (a App) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(a.main(ctx))
}

func (a App) main(ctx context.Context) int {
	instance, err := a.Start()
	if err != nil {
		return cannotStart(os.Stderr, a.Name, err)
	}
	status := instance.Run(ctx, os.Args[1:], Streams{})
	if err := instance.Close(); err != nil {
		instance.Registry().Logger().Error("closing failed", "error", err)
		return max(status, 1)
	}
	return status
}

// cannotStart reports a fault in the app itself, and no mistake of its user's.
func cannotStart(w io.Writer, name string, err error) int {
	fmt.Fprintf(w, "%s cannot start:\n%v\n", name, err)
	return capability.Internal.ExitStatus()
}
