package mcp

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/catalog"
	"github.com/ratstack/ratstack/internal/rawjson"
	"github.com/ratstack/ratstack/schema"
)

// resultKey wraps an output that is not always an object, since structuredContent must be one.
const resultKey = "result"

// A toolset is the capabilities of one endpoint, as MCP sees them.
type toolset struct {
	registry *capability.Registry
	codeMode bool
	server   func() *sdk.Server // Built on first use.
	meta     func() []byte      // What a result says of its server.
}

func newToolset(registry *capability.Registry, options Options) *toolset {
	info := &sdk.Implementation{Name: cmp.Or(options.Name, "ratstack"), Version: cmp.Or(options.Version, "0")}
	t := &toolset{registry: registry, codeMode: options.CodeMode}
	t.meta = sync.OnceValue(func() []byte {
		return catalog.Marshal(map[string]*sdk.Implementation{sdk.MetaKeyServerInfo: info})
	})
	t.server = sync.OnceValue(func() *sdk.Server {
		server := sdk.NewServer(info, &sdk.ServerOptions{
			Instructions: options.Instructions,
			Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}, // The list never changes.
		})
		t.addTo(server)
		server.AddReceivingMiddleware(t.suggesting)
		return server
	})
	return t
}

// find returns the capability behind a tool, or nil.
func (t *toolset) find(name string) *capability.Spec {
	if spec := t.registry.Lookup(name); spec != nil && spec.On(capability.MCP) && spec.Meta == t.codeMode {
		return spec
	}
	return nil
}

func isWrapped(output *schema.Schema) bool {
	return output.Kind() != schema.Object || output.Nullable()
}

// call gives a tool's result, for the front and for the SDK: its structured content, or else the failure object.
func (t *toolset) call(ctx context.Context, spec *capability.Spec, arguments []byte, oversize bool) (content []byte, failed bool) {
	output, failure := t.registry.Call(ctx, capability.Request{Surface: capability.MCP, Name: spec.Name, Input: arguments, Oversize: oversize})
	switch {
	case failure != nil:
		return failure.JSON(), true
	case isWrapped(spec.Output):
		return rawjson.Object{{Key: rawjson.String(resultKey), Value: output}}.JSON(), false
	}
	return output, false
}

func (t *toolset) addTo(server *sdk.Server) {
	for _, spec := range t.registry.Specs() {
		if t.find(spec.Name) != nil {
			server.AddTool(describe(spec), t.handler(spec))
		}
	}
	server.AddReceivingMiddleware(t.listingByCaller)
}

func describe(spec *capability.Spec) *sdk.Tool {
	output := spec.Output
	if isWrapped(output) {
		output = output.Within(resultKey)
	}
	return &sdk.Tool{
		Name:         spec.Name,
		Description:  spec.Description,
		InputSchema:  stdjson.RawMessage(spec.Input.JSON()),
		OutputSchema: stdjson.RawMessage(output.JSON()),
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint:    spec.ReadOnly,
			IdempotentHint:  spec.Idempotent,
			DestructiveHint: new(spec.Destructive),
			OpenWorldHint:   new(spec.OpenWorld),
		},
	}
}

// handler is a raw one, since the SDK's typed kind rounds big integers and reports one problem.
func (t *toolset) handler(spec *capability.Spec) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		if token := request.Params.GetProgressToken(); token != nil {
			relay := &progressRelay{send: func(p capability.Progress) {
				_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ // A call goes on without its progress.
					ProgressToken: token, Progress: float64(p.Done), Total: float64(p.Total), Message: p.Message,
				})
			}}
			defer relay.stop()
			ctx = capability.WithProgress(ctx, relay.report)
		}
		content, failed := t.call(ctx, spec, request.Params.Arguments, false)
		result := &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(content)}}, IsError: failed}
		if !failed {
			result.StructuredContent = stdjson.RawMessage(content)
		}
		return result, nil
	}
}

// listingByCaller shows a caller only the tools that it may call. It leaves others' tools alone.
func (t *toolset) listingByCaller(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		list, ok := result.(*sdk.ListToolsResult)
		if !ok || err != nil {
			return result, err
		}
		caller, all := capability.CallerOn(ctx, capability.MCP), list.Tools
		list.Tools, list.CacheScope = make([]*sdk.Tool, 0, len(all)), "private"
		for _, tool := range all {
			if spec := t.find(tool.Name); spec == nil {
				list.Tools = append(list.Tools, tool)
			} else if spec.Allows(caller) {
				shown := *tool
				shown.Description = t.registry.Describe(spec, caller)
				list.Tools = append(list.Tools, &shown)
			}
		}
		return list, nil
	}
}

// suggesting names the nearest tools in the error for an unknown one.
func (t *toolset) suggesting(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		call, ok := request.(*sdk.CallToolRequest)
		if !ok || t.codeMode || t.find(call.Params.Name) != nil {
			return next(ctx, method, request)
		}
		unknown := t.registry.Unknown(capability.CallerOn(ctx, capability.MCP), call.Params.Name)
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: unknown.Message, Data: unknown.JSON()}
	}
}
