// Command orders is a whole app with one capability.
package main

import (
	"context"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/surface/codemode"
	"github.com/ratstack/ratstack/surface/mcp"
	"github.com/ratstack/ratstack/surface/rest"
	"github.com/ratstack/ratstack/surface/rpc"
)

type order struct {
	SKU      string `json:"sku" pattern:"^[A-Z]{3}-[0-9]{4}$" doc:"What to buy"`
	Quantity int    `json:"quantity" minimum:"1" maximum:"100" default:"1"`
}

type receipt struct {
	TotalCents int `json:"totalCents"`
}

// OutOfStock is a failure that callers see, under its name.
type OutOfStock struct {
	SKU string `json:"sku"`
}

func (e OutOfStock) Error() string { return e.SKU + " is out of stock" }

var createOrder = capability.Contract[order, receipt]{
	Name:        "createOrder",
	Description: "Place an order and price it.",
	Failures:    []capability.Failure{capability.Fails[OutOfStock](capability.Conflict)},
}

func create(_ context.Context, o order) (receipt, error) {
	if o.SKU == "OUT-0000" {
		return receipt{}, OutOfStock{SKU: o.SKU}
	}
	return receipt{TotalCents: o.Quantity * 1999}, nil
}

func main() {
	ratstack.App{
		Name:         "orders",
		Version:      "1.0.0",
		Capabilities: []capability.Capability{createOrder.Implement(create)},
		Cartridges:   []ratstack.Cartridge{rest.Cartridge{}, mcp.Cartridge{}, rpc.Cartridge{}, codemode.Cartridge{}},
	}.Main()
}
