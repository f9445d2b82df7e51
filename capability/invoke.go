package capability

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// An Invoker carries a call as JSON: a [Registry] in this process, or a client to a server.
type Invoker interface {
	// Invoke returns the output. A failure of the call is an [*Error].
	Invoke(ctx context.Context, name string, input []byte) ([]byte, error)
}

// Invoke calls a capability as the context's caller, on that caller's surface.
func (r *Registry) Invoke(ctx context.Context, name string, input []byte) ([]byte, error) {
	output, failure := r.Call(ctx, Request{Surface: CallerFrom(ctx).Surface, Name: name, Input: input})
	if failure != nil {
		return nil, failure
	}
	return output, nil
}

// Call calls the contract from inside a handler, given the handler's context.
// It takes the whole call path again, as the same caller on the same surface.
func (c Contract[In, Out]) Call(ctx context.Context, in In) (Out, error) {
	call := CallFrom(ctx)
	if call == nil {
		var none Out
		return none, fmt.Errorf("%s.Call needs a handler's context; elsewhere, use CallVia", c.Name)
	}
	return c.CallVia(ctx, call.Registry, in)
}

// CallVia calls the contract through a client or a registry. A failure is an [*Error], in which
// errors.As also finds the declared or built-in type. Unknown output fields are ignored.
//
// An optional zero is left out, unless the field allows it and a default would replace it. Then it
// is sent as a value, so start from [Contract.Defaults] to keep a default such as true.
func (c Contract[In, Out]) CallVia(ctx context.Context, invoker Invoker, in In) (result Out, err error) {
	input, output, err := c.schemas()
	if err != nil {
		return result, fmt.Errorf("contract %s: %w", c.Name, err)
	}
	data, err := input.Encode(in)
	if err != nil {
		return result, fmt.Errorf("writing the input of %s: %w", c.Name, err)
	}
	if data, err = invoker.Invoke(ctx, c.Name, data); err != nil {
		return result, withType(err, c.Failures)
	}
	if result, err = output.Decode(data); err != nil {
		return result, fmt.Errorf("reading the output of %s: %w", c.Name, err)
	}
	return result, nil
}

// withType makes a failure's own type again from its object, so that a call
// in this process shows no more of the original error than one over a network.
func withType(err error, declared []Failure) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	specs := slices.Clone(builtins())
	for _, f := range declared {
		if spec, err := f.spec(); err == nil {
			specs = append(specs, spec)
		}
	}
	typed := *failure
	typed.typed = nil
	if i := slices.IndexFunc(specs, func(spec *FailureSpec) bool { return spec.Tag == failure.Tag }); i >= 0 {
		typed.typed = specs[i].decode(failure)
	}
	return &typed
}
