//go:build integration

package main

import (
	"context"
	"time"

	"github.com/ratstack/ratstack/capability"
)

type intended struct{}

func (intended) Error() string { return "this tool always fails" }

// conformance has the tools that the MCP conformance suite calls by name.
func conformance() []capability.Capability {
	tool := func(name, description string, handler func(context.Context, none) (string, error)) capability.Capability {
		return capability.Contract[none, string]{
			Name: name, Description: description, Surfaces: []capability.Surface{capability.MCP},
			Failures: []capability.Failure{capability.Fails[intended](capability.Failed)},
		}.Implement(handler)
	}
	return []capability.Capability{
		tool("test_simple_text", "Give a text.", always[none]("This is a simple text response for testing.", nil)),
		tool("test_error_handling", "Fail.", always[none]("", intended{})),
		tool("test_tool_with_progress", "Report progress.", reportInHalves),
		tool("test_logging_tool", "Run, so that the suite can see that no log is sent unasked.", always[none]("done", nil)),
		tool("test_streaming_elicitation", "Run, so that the suite can see that no request is sent back.", always[none]("done", nil)),
	}
}

func reportInHalves(ctx context.Context, _ none) (string, error) {
	for done := int64(0); done <= 100; done += 50 {
		capability.Report(ctx, capability.Progress{Done: done, Total: 100})
		time.Sleep(50 * time.Millisecond) // The suite asks for this pause.
	}
	return "done", nil
}
