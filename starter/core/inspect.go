package core

import (
	"context"
	"errors"

	"github.com/ratstack/ratstack/capability"
)

// Inspect handles [InspectFile].
func Inspect(ctx context.Context, files FileInspector, target Target) (Stats, error) {
	job := &inspection{files: files, path: target.Path, reach: reachOf(capability.CallerFrom(ctx))}
	defer job.close()
	outcome, err := lifecycle.Run(ctx, job)
	if err != nil {
		return Stats{}, err
	}
	switch outcome.State {
	case missing:
		return Stats{}, FileNotFound(target)
	case denied:
		return Stats{}, FileDenied(target)
	case irregular:
		return Stats{}, NotRegularFile(target)
	case malformed:
		reason, _ := errors.AsType[BadPath](outcome.Cause)
		return Stats{}, capability.InvalidAt("/path", string(reason))
	default:
		return job.stats, nil
	}
}

// reachOf trusts only the command line, whose user could read the file without this app.
// A program is confined even when it is run from there, since a model may have written it.
func reachOf(caller capability.Caller) Reach {
	if caller.Surface == capability.CLI {
		return Anywhere
	}
	return Confined
}
