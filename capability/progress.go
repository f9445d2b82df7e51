package capability

import "context"

// Progress says how far a call has come.
type Progress struct {
	Done    int64 // It must grow from one report to the next.
	Total   int64 // 0 when unknown.
	Message string
}

type progressKey struct{}

// Report tells the caller of progress, if its surface can show it. It is safe from any goroutine.
func Report(ctx context.Context, progress Progress) {
	if report, _ := ctx.Value(progressKey{}).(func(Progress)); report != nil {
		report(progress)
	}
}

// WithProgress has report receive the progress of calls under ctx, or with nil drops it.
// Report may be called concurrently, and after the call has returned.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}
