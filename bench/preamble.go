package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// preamble says where and how the figures were taken.
func (b bench) preamble(ctx context.Context) string {
	cpu, _ := os.ReadFile("/proc/cpuinfo")
	_, model, _ := strings.Cut(string(cpu), "model name\t: ")
	load, _ := os.ReadFile("/proc/loadavg")
	lastMinute, _, _ := strings.Cut(string(load), " ")
	peers := output(ctx, "go", "list", "-m", "github.com/danielgtaylor/huma/v2", "connectrpc.com/connect/v2",
		"github.com/mark3labs/mcp-go", "github.com/modelcontextprotocol/go-sdk", "github.com/spf13/cobra")

	return fmt.Sprintf(`- Machine: %s, %d cores shared by the servers and their load, %s; load average %s at the start.
- Built with %s, without cgo: ratstack %s, %s.
- Each figure is the median of %d interleaved rounds, ± half their range. A round starts each contender afresh, in rotating order.
- A batch lasts %v, after a quarter of that as warm-up. CPU is user plus system time. Every reply is checked.
- A ratio above 1 means that ratstack is ahead.
`, cmp.Or(firstLine(model), runtime.GOARCH), runtime.NumCPU(), output(ctx, "uname", "-sr"), lastMinute,
		runtime.Version(), output(ctx, "git", "describe", "--always", "--dirty"), strings.ReplaceAll(peers, "\n", ", "), b.rounds, b.batch)
}

// output is what a command prints. It only describes the run, so a failure does not stop that.
func output(ctx context.Context, name string, args ...string) string {
	text, err := exec.CommandContext(ctx, name, args...).Output()
	if err != nil {
		return "(unknown)"
	}
	return strings.TrimSpace(string(text))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
