package capability

import "context"

// A Surface is a way to reach capabilities.
type Surface string

// The surfaces. CodeMode is a call made from inside a program.
const (
	CLI      Surface = "cli"
	REST     Surface = "rest"
	RPC      Surface = "rpc"
	MCP      Surface = "mcp"
	CodeMode Surface = "codemode"
)

// Enum lists every surface.
func (Surface) Enum() []Surface { return []Surface{CLI, REST, RPC, MCP, CodeMode} }

// A Caller is who makes a call. The zero value is anonymous.
type Caller struct {
	// Local means the person who runs the process.
	Local bool
	// Subject identifies a caller whose credential was checked.
	Subject string
	// Approver reaches the person behind the call, if anything can.
	Approver Approver
	// Surface is set by the call path.
	Surface Surface
}

// Anonymous reports whether nothing is known of the caller, who then has only Public contracts.
func (c Caller) Anonymous() bool { return !c.Local && c.Subject == "" }

type callerKey struct{}

// WithCaller says who makes the calls under ctx. Middleware that has checked a credential uses it.
// Inside a call, the caller stays on that call's surface.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	if call := CallFrom(ctx); call != nil {
		caller.Surface = call.Surface
	}
	return context.WithValue(ctx, callerKey{}, &caller)
}

// CallerFrom returns the caller, who is anonymous if none was given.
func CallerFrom(ctx context.Context) Caller {
	if caller, ok := ctx.Value(callerKey{}).(*Caller); ok {
		return *caller
	}
	return Caller{}
}

// CallerOn returns the caller as the call path would see it on a surface.
func CallerOn(ctx context.Context, surface Surface) Caller {
	caller := CallerFrom(ctx)
	caller.Surface = surface
	return caller
}
