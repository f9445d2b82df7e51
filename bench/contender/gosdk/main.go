// Command gosdk serves createOrder as a typed tool of the official MCP SDK, which validates it and applies its defaults.
package main

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ratstack/ratstack/bench/internal/peer"
	"github.com/ratstack/ratstack/bench/internal/shop"
)

func main() {
	var input jsonschema.Schema
	peer.Must(json.Unmarshal(peer.OrderSchema, &input))

	server := mcp.NewServer(&mcp.Implementation{Name: "orders", Version: "1.0.0"}, &mcp.ServerOptions{SchemaCache: mcp.NewSchemaCache()})
	operations, _ := shop.Operations()
	for _, operation := range operations {
		mcp.AddTool(server, &mcp.Tool{Name: operation.Name, Description: operation.Description, InputSchema: &input}, createOrder)
	}
	if peer.OnStdio() {
		peer.Must(server.Run(context.Background(), &mcp.StdioTransport{}))
		return
	}
	peer.Serve(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
}

func createOrder(ctx context.Context, _ *mcp.CallToolRequest, order shop.Order) (*mcp.CallToolResult, shop.Receipt, error) {
	receipt, err := shop.CreateOrder(ctx, order)
	return nil, receipt, err
}
