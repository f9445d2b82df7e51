package core

import (
	"context"
	"io"

	"github.com/ratstack/ratstack/capability"
)

// progressStep is the bytes between reports, so a small file has none.
const progressStep = 1 << 20

// A progressReader tells the caller how far the reading has come, and stops once the caller gives up.
type progressReader struct {
	ctx    context.Context
	source io.Reader
	name   string
	size   int64 // Only a guess: a log grows, and a file in /proc claims to be empty.

	read, reported int64
}

func (r *progressReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p)
	r.read += int64(n)
	if r.read-r.reported >= progressStep {
		r.report()
	}
	return n, err
}

func (r *progressReader) report() {
	progress := capability.Progress{Done: r.read, Message: r.name}
	if r.read <= r.size {
		progress.Total = r.size
	}
	capability.Report(r.ctx, progress)
	r.reported = r.read
}
