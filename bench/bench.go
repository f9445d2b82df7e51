package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/ratstack/ratstack/bench/internal/drive"
	"github.com/ratstack/ratstack/bench/internal/report"
)

// A bench is a plan, with the directory that holds its programs and files.
type bench struct {
	plan
	dir string
}

func (b bench) build(ctx context.Context, module, packages string) error {
	cmd := exec.CommandContext(ctx, "go", "-C", module, "build", "-o", b.dir+"/", packages)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", packages, err, output)
	}
	return nil
}

// A contender is a program, with its column in the table.
type contender struct {
	report.Contender
	program drive.Program
}

func (b bench) contender(name string, role report.Role, binary string, args ...string) contender {
	return contender{report.Contender{Name: name, Role: role}, drive.Program{Path: filepath.Join(b.dir, binary), Args: args}}
}

func (b bench) ours() contender { return b.contender("ratstack", report.Ours, "orders") }
func (b bench) huma() contender { return b.contender("huma", report.Peer, "huma") }

func (b bench) mcpServers() []contender {
	return []contender{b.ours(), b.contender("mcp-go", report.Peer, "mcpgo"), b.contender("go-sdk", report.Peer, "gosdk")}
}

func (b bench) load() drive.Load { return drive.Load{InFlight: b.inFlight, Batch: b.batch} }

// A probe takes a workload's figures from a running server.
type probe func(*drive.Server) ([]time.Duration, error)

// serving enters each contender with a trial that starts it afresh and probes it.
func serving(protocol drive.Protocol, measure probe, contenders ...contender) []entry {
	entries := make([]entry, len(contenders))
	for i, c := range contenders {
		entries[i] = entry{c.Contender, func(ctx context.Context) ([]float64, error) {
			server, err := protocol.Start(ctx, c.program)
			if err != nil {
				return nil, err
			}
			defer server.Stop()
			times, err := measure(server)
			return nanoseconds(times...), err
		}}
	}
	return entries
}

func nanoseconds(times ...time.Duration) []float64 {
	figures := make([]float64, len(times))
	for i, t := range times {
		figures[i] = float64(t)
	}
	return figures
}

// cpuOf measures the CPU for one call, once the server has given the right reply to each proof.
func cpuOf(call drive.Call, load drive.Load, proofs ...drive.Call) probe {
	return func(server *drive.Server) ([]time.Duration, error) {
		for _, proof := range proofs {
			if _, err := server.Once(proof); err != nil {
				return nil, fmt.Errorf("given %.500s: %w", proof.Input, err)
			}
		}
		cpu, err := server.CPUPerCall(call, load)
		return []time.Duration{cpu}, err
	}
}

// latencyOf measures the median wait over the calls, sent in turn.
func latencyOf(batch, pause time.Duration, calls ...drive.Call) probe {
	return func(server *drive.Server) ([]time.Duration, error) {
		steps, err := server.Steps(calls...)
		if err != nil {
			return nil, err
		}
		return medianOf(drive.Latencies(batch, pause, steps...))
	}
}

func medianOf(waits []time.Duration, err error) ([]time.Duration, error) {
	if err != nil {
		return nil, err
	}
	return []time.Duration{report.Median(waits)}, nil
}
