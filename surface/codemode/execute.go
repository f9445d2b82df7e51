package codemode

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/catalog"
	"github.com/ratstack/ratstack/internal/nearest"
	"github.com/ratstack/ratstack/internal/render"
	"github.com/ratstack/ratstack/need"
	"github.com/ratstack/ratstack/sandbox"
)

// Execute is the contract for running a program. It may do whatever its tools do, so its hints assume the worst.
var Execute = capability.Contract[Program, Run]{
	Name:        "execute",
	Description: "Run a JavaScript or TypeScript program that calls tools.",
	Failures:    []capability.Failure{capability.Fails[ExecuteError](capability.Failed)},
	Destructive: true,
	OpenWorld:   true,
	Command:     capability.Command{Args: []string{"code"}},
	Render:      Run.text,
}

// A Program is the input of [Execute].
type Program struct {
	Code    string   `json:"code" doc:"The body of an async function" example:"return Object.keys(tools)"`
	Approve []string `json:"approve,omitempty" doc:"The tools that need approval and that this program calls. The user is asked once, before it starts."`
}

// A Run is the output of [Execute].
type Run struct {
	Result jsontext.Value `json:"result" doc:"What the program returned"`
	Logs   []string       `json:"logs"`
	Calls  []sandbox.Call `json:"calls" doc:"The tools that it called, in order"`
}

func (r Run) text() string { return strings.Join(append(r.Logs, render.Value(r.Result)), "\n") }

// An ExecuteError says why a program gave no result, and what it had done by then.
type ExecuteError struct {
	Message string         `json:"-"`
	Kind    sandbox.Kind   `json:"kind"`
	Line    int            `json:"line,omitzero" doc:"In the code as sent"`
	Failure jsontext.Value `json:"failure,omitzero" doc:"With the kind tool, the failure that went uncaught"`
	Logs    []string       `json:"logs"`
	Calls   []sandbox.Call `json:"calls"`
}

func (e ExecuteError) Error() string {
	switch {
	case e.Message == "": // A client has the message in the failure object around this.
		return "the program failed: " + string(e.Kind)
	case e.Line > 0:
		return fmt.Sprintf("line %d: %s", e.Line, e.Message)
	}
	return e.Message
}

type runner struct {
	options Cartridge
	box     need.Opener[sandbox.Sandbox]
}

func (r runner) execute(ctx context.Context, program Program) (Run, error) {
	if len(program.Code) > r.options.CodeBytes {
		return Run{}, capability.InvalidAt("/code", fmt.Sprintf("must be at most %d bytes; fetch data with tools, and do not paste it in", r.options.CodeBytes))
	}
	t := tools{capability.CallFrom(ctx).Registry, capability.CallerOn(ctx, capability.CodeMode)}
	ctx, err := t.approve(ctx, program)
	if err != nil {
		return Run{}, err
	}
	box, err := r.box(ctx)
	if err != nil {
		return Run{}, err
	}
	// The progress of many calls, each with its own scale, would mean nothing to execute's caller.
	result, err := box.Run(capability.WithProgress(ctx, nil), sandbox.Program{Code: program.Code, Tools: t, Limits: r.options.limitsIn(t.registry)})
	switch fault := result.Fault; {
	case errors.Is(err, sandbox.ErrBusy):
		return Run{}, capability.UnavailableError("every sandbox is busy; try again shortly")
	case err != nil:
		return Run{}, err
	case fault != nil:
		if fault.Cause != nil {
			t.registry.Logger().ErrorContext(ctx, "the sandbox failed", "error", fault.Cause)
		}
		return Run{}, ExecuteError{fault.Message, fault.Kind, fault.Line, fault.Failure, result.Logs, result.Calls}
	}
	return Run{result.Value, result.Logs, result.Calls}, nil
}

// limitsIn lets through any input that the call path would take. Under another limit, an input would be cut and not refused.
func (c Cartridge) limitsIn(registry *capability.Registry) sandbox.Limits {
	c.Limits.InputBytes = registry.Limits().InputBytes
	return c.Limits.WithDefaults()
}

// tools is the call path as one caller's program sees it.
type tools struct {
	registry *capability.Registry
	caller   capability.Caller
}

func (t tools) Names() []string {
	names := []string{}
	for _, spec := range catalog.Tools(t.registry, t.caller) {
		names = append(names, spec.Name)
	}
	return names
}

func (t tools) Call(ctx context.Context, name string, input []byte) ([]byte, bool) {
	output, failure := t.registry.Call(ctx, capability.Request{Surface: capability.CodeMode, Name: name, Input: input})
	if failure != nil {
		return failure.JSON(), false
	}
	return output, true
}

func (t tools) approve(ctx context.Context, program Program) (context.Context, error) {
	specs := make([]*capability.Spec, len(program.Approve))
	for i, name := range program.Approve {
		if specs[i] = t.registry.Lookup(name); specs[i] == nil || !specs[i].Allows(t.caller) {
			return nil, capability.InvalidAt("/approve/"+strconv.Itoa(i), "must name a tool"+nearest.Hint(name, t.Names()))
		}
	}
	return t.registry.ApproveProgram(ctx, program.Code, specs)
}
