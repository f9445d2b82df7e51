//go:build integration

package main

import (
	"context"

	"github.com/ratstack/ratstack/capability"
)

// waiting lets a client see progress and cancellation with no clock: wait reports that it has
// started and runs until it is canceled, and whyCanceled returns once that has happened.
func waiting() []capability.Capability {
	canceled := make(chan string, 1)
	onMCP := []capability.Surface{capability.MCP}
	wait := func(ctx context.Context, _ none) (none, error) {
		capability.Report(ctx, capability.Progress{Done: 1, Total: 2, Message: "waiting"})
		<-ctx.Done()
		canceled <- ctx.Err().Error()
		return none{}, ctx.Err()
	}
	whyCanceled := func(ctx context.Context, _ none) (string, error) {
		select {
		case why := <-canceled:
			return why, nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	released := make(chan none, 1)
	count := func(ctx context.Context, _ none) (int, error) {
		for done := range int64(3) {
			capability.Report(ctx, capability.Progress{Done: done + 1, Total: 3, Message: "counting"})
		}
		select { // A client drops the progress that it reads together with the result.
		case <-released:
			return 3, nil
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
	release := func(context.Context, none) (none, error) {
		released <- none{}
		return none{}, nil
	}
	return []capability.Capability{
		capability.Contract[none, none]{Name: "wait", Description: "Wait to be canceled.", Surfaces: onMCP}.Implement(wait),
		capability.Contract[none, string]{Name: "whyCanceled", Description: "Say why wait ended.", Surfaces: onMCP}.Implement(whyCanceled),
		capability.Contract[none, int]{Name: "count", Description: "Report three steps, and end once released.", Surfaces: onMCP}.Implement(count),
		capability.Contract[none, none]{Name: "release", Description: "Let count end.", Surfaces: onMCP}.Implement(release),
	}
}
