package sandboxtest

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// A Tool answers one call with its output or its failure object.
type Tool func(ctx context.Context, input []byte) (reply []byte, ok bool)

// Tools is a sandbox.Tools for tests.
type Tools map[string]Tool

// Names lists the tools in order.
func (tools Tools) Names() []string { return slices.Sorted(maps.Keys(tools)) }

// Call calls the named tool, or fails with UnknownCapability.
func (tools Tools) Call(ctx context.Context, name string, input []byte) ([]byte, bool) {
	if tool, found := tools[name]; found {
		return tool(ctx, input)
	}
	return []byte(unknown), false
}

// Echo answers with its input.
func Echo(_ context.Context, input []byte) ([]byte, bool) { return input, true }

const (
	unknown    = `{"tag":"UnknownCapability","code":"not_found","message":"No such tool."}`
	outOfStock = `{"tag":"OutOfStock","code":"conflict","message":"None left.","data":{"sku":"A"}}`
)

func fixtures() Tools {
	return Tools{
		"echo": Echo,
		"fail": func(context.Context, []byte) ([]byte, bool) { return []byte(outOfStock), false },
		// blame fails with its input as the data.
		"blame": func(_ context.Context, input []byte) ([]byte, bool) {
			return []byte(`{"tag":"Bad","code":"invalid","message":"No.","data":` + string(input) + "}"), false
		},
		"hang": func(ctx context.Context, _ []byte) ([]byte, bool) {
			<-ctx.Done()
			return []byte(outOfStock), false
		},
		// parse answers with the JSON in a string, so that a program can choose a reply's bytes.
		"parse": func(_ context.Context, input []byte) ([]byte, bool) {
			var text string
			err := json.Unmarshal(input, &text)
			return []byte(text), err == nil
		},
		// quote answers with its input's bytes as a string.
		"quote": func(_ context.Context, input []byte) ([]byte, bool) {
			text, err := json.Marshal(string(input))
			return text, err == nil
		},
		// spaces answers with as many as its input says, before a 1.
		"spaces": func(_ context.Context, input []byte) ([]byte, bool) {
			n, err := strconv.Atoi(string(input))
			return []byte(strings.Repeat(" ", n) + "1"), err == nil
		},
		"size": func(_ context.Context, input []byte) ([]byte, bool) {
			return []byte(strconv.Itoa(len(input))), true
		},
	}
}
