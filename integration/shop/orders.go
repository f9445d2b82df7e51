//go:build integration

package main

import (
	"context"
	"net/http"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/schema"
)

type currency string

func (currency) Enum() []currency { return []currency{"EUR", "USD", "JPY"} }

type order struct {
	Email     string   `json:"email" format:"email" doc:"Where the receipt goes" example:"ada@example.com"`
	Currency  currency `json:"currency"`
	Express   bool     `json:"express" default:"false"`
	Reference int64    `json:"reference,omitzero" minimum:"0" doc:"Your own number for the order"`
	ShipTo    *address `json:"shipTo,omitzero" doc:"Leave it out to collect the order"`
	Items     []item   `json:"items" minItems:"1" maxItems:"50"`
}

type address struct {
	City    string `json:"city" minLength:"1" maxLength:"80"`
	Country string `json:"country" enum:"DE,JP,US"`
}

type item struct {
	SKU      string `json:"sku" pattern:"^[A-Z]{3}-[0-9]{4}$" example:"TEA-0042"`
	Quantity int    `json:"quantity" minimum:"1" maximum:"100"`
}

type receipt struct {
	TotalCents int   `json:"totalCents"`
	Reference  int64 `json:"reference"`
}

type outOfStock struct {
	SKU string `json:"sku"`
}

func (e outOfStock) Error() string    { return e.SKU + " is out of stock" }
func (outOfStock) FailureTag() string { return "OutOfStock" }

func createOrder(_ context.Context, o order) (receipt, error) {
	r := receipt{Reference: o.Reference}
	for _, line := range o.Items {
		if line.SKU == "OUT-0000" {
			return receipt{}, outOfStock{line.SKU}
		}
		r.TotalCents += 250 * line.Quantity
	}
	return r, nil
}

type orderQuery struct {
	Customer string     `json:"customer" example:"a/b & c's"`
	Limit    int        `json:"limit" default:"20" minimum:"1"`
	In       []currency `json:"in,omitempty" uniqueItems:"true" example:"[\"EUR\",\"JPY\"]"`
	Near     *address   `json:"near,omitzero" example:"{\"city\":\"Köln\",\"country\":\"DE\"}"`
	Holding  []item     `json:"holding,omitempty"`
}

type orderChange struct {
	ID   int64                   `json:"id" minimum:"1"`
	Note schema.Nullable[string] `json:"note,omitzero" doc:"Null clears it"`
}

type orderRemoval struct {
	ID     int64  `json:"id" minimum:"1"`
	Reason string `json:"reason,omitempty"`
}

type subscription struct {
	Email string `json:"email" format:"email"`
}

func orders() []capability.Capability {
	return []capability.Capability{
		capability.Contract[order, receipt]{
			Name: "createOrder", Description: "Place an order and price it.",
			Failures: []capability.Failure{capability.Fails[outOfStock](capability.Conflict)},
			Route:    capability.Route{Path: "/orders", Status: http.StatusCreated},
		}.Implement(createOrder),
		capability.Contract[orderQuery, orderQuery]{
			Name: "findOrders", Description: "Find a customer's orders.", ReadOnly: true, Idempotent: true,
			Route:   capability.Route{Method: http.MethodGet, Path: "/customers/{customer}/orders"},
			Command: capability.Command{Path: "orders find", Args: []string{"customer"}},
		}.Implement(echo),
		capability.Contract[orderChange, orderChange]{
			Name: "updateOrder", Description: "Change an order's note.", Idempotent: true,
			Route: capability.Route{Method: http.MethodPut, Path: "/orders/{id}"},
		}.Implement(echo),
		capability.Contract[orderRemoval, none]{
			Name: "delete", Description: "Forget an order.", Destructive: true,
			Route: capability.Route{Method: http.MethodDelete, Path: "/orders/{id}", Status: http.StatusNoContent},
		}.Implement(always[orderRemoval](none{}, nil)),
		capability.Contract[orderRemoval, none]{
			Name: "refund", Description: "Pay an order back.", Destructive: true, NeedsApproval: true, OpenWorld: true,
		}.Implement(always[orderRemoval](none{}, nil)),
		capability.Contract[subscription, none]{
			Name: "subscribe", Description: "Join the newsletter.", Public: true,
			Route: capability.Route{Path: "/newsletter", Form: true},
		}.Implement(always[subscription](none{}, nil)),
		capability.Contract[none, none]{
			Name: "ping", Description: "Check that the shop is open.", Surfaces: []capability.Surface{capability.REST, capability.RPC},
			Route: capability.Route{Status: http.StatusNoContent},
		}.Implement(echo),
	}
}
