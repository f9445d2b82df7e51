// Command huma serves the shop with huma, on net/http's mux.
package main

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/ratstack/ratstack/bench/internal/peer"
	"github.com/ratstack/ratstack/bench/internal/shop"
)

func main() {
	config := huma.DefaultConfig("orders", "1.0.0")
	config.CreateHooks = nil // The default one copies each reply to add a schema link, which ratstack does not send.
	mux := http.NewServeMux()
	api := humago.New(mux, config)

	operations, generated := shop.Operations()
	for _, operation := range operations {
		register(api, operation.Name, operation.Description, createOrder, http.StatusConflict)
	}
	if !generated {
		register(api, "signUp", "", shop.SignUp)
		register(api, "countCategories", "", shop.CountCategories)
		register(api, "countStock", "", shop.CountStock)
		register(api, "listProducts", "", shop.ListProducts)
		register(api, "echo", "", shop.Echo)
	}
	peer.Serve(mux)
}

// order restates the defaulted fields as huma needs them: optional, and a pointer to keep an explicit false.
type order struct {
	shop.Order
	Priority string `json:"priority,omitempty" enum:"standard,express" default:"standard"`
	Notify   *bool  `json:"notify,omitempty" default:"true"`
}

func createOrder(ctx context.Context, in order) (shop.Receipt, error) {
	in.Order.Priority, in.Order.Notify = in.Priority, *in.Notify
	receipt, err := shop.CreateOrder(ctx, in.Order)
	if err != nil {
		return receipt, huma.Error409Conflict(err.Error())
	}
	return receipt, nil
}

type message[T any] struct{ Body T }

func register[In, Out any](api huma.API, name, description string, handler func(context.Context, In) (Out, error), failures ...int) {
	operation := huma.Operation{
		OperationID: name, Description: description, Method: http.MethodPost, Path: "/" + name,
		Errors: failures, MaxBodyBytes: 8 << 20,
	}
	huma.Register(api, operation, func(ctx context.Context, in *message[In]) (*message[Out], error) {
		out, err := handler(ctx, in.Body)
		return &message[Out]{out}, err
	})
}
