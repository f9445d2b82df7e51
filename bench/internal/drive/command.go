package drive

import (
	"bytes"
	"context"
	"os"
	"time"
)

// A Finish is what a program printed, and what that cost.
type Finish struct {
	Stdout []byte
	Wall   time.Duration
	// PeakBytes is sampled, so it says nothing of a program that ends within a few milliseconds.
	PeakBytes int64
}

// Run runs the program to its end.
func (p Program) Run(ctx context.Context) (Finish, error) {
	var stdout bytes.Buffer
	cmd := p.command(ctx)
	cmd.Stdout, cmd.Stderr = &stdout, os.Stderr
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return Finish{}, err
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()

	var peak int64
	for samples := time.Tick(5 * time.Millisecond); ; {
		select {
		case <-samples:
			peak = max(peak, peakBytes(cmd.Process.Pid))
		case err := <-exited:
			return Finish{stdout.Bytes(), time.Since(start), peak}, err
		}
	}
}
