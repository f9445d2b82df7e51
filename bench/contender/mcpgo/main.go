// Command mcpgo serves createOrder with mark3labs/mcp-go, validating its input.
package main

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/ratstack/ratstack/bench/internal/peer"
	"github.com/ratstack/ratstack/bench/internal/shop"
)

func main() {
	s := server.NewMCPServer("orders", "1.0.0", server.WithToolCapabilities(false), server.WithInputSchemaValidation())
	s.AddTools(tools()...)
	if peer.OnStdio() {
		peer.Must(server.ServeStdio(s))
		return
	}
	peer.Serve(server.NewStreamableHTTPServer(s, server.WithStateLess(true)))
}

func tools() []server.ServerTool {
	// The operations share their types, so the output schema is derived once.
	tool := mcp.NewToolWithRawSchema("", "", peer.OrderSchema)
	mcp.WithOutputSchema[shop.Receipt]()(&tool)

	var all []server.ServerTool
	operations, _ := shop.Operations()
	for _, operation := range operations {
		tool.Name, tool.Description = operation.Name, operation.Description
		all = append(all, server.ServerTool{Tool: tool, Handler: createOrder})
	}
	return all
}

// createOrder is what NewStructuredToolHandler would make, plus the defaults, which mcp-go does not apply.
func createOrder(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	order := shop.DefaultOrder()
	if err := request.BindArguments(&order); err != nil {
		return mcp.NewToolResultError(err.Error()), nil
	}
	receipt, err := shop.CreateOrder(ctx, order)
	if err != nil {
		return mcp.NewToolResultError(err.Error()), nil
	}
	return mcp.NewToolResultStructuredOnly(receipt), nil
}
