// Command connect serves createOrder as a Connect procedure with a JSON codec. It validates nothing.
package main

import (
	"context"
	"io"
	"net/http"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/go-json-experiment/json"

	"github.com/ratstack/ratstack/bench/internal/peer"
	"github.com/ratstack/ratstack/bench/internal/shop"
)

func main() {
	server := connect.NewServer()
	server.Register(connect.Method{Spec: connect.Spec{Procedure: "/rpc/createOrder"}, Handler: createOrder})
	mux := http.NewServeMux()
	connecthttp.Mount(mux, server, connecthttp.WithCodecs(codec{}))
	peer.Serve(mux)
}

func createOrder(ctx context.Context, _ connect.Spec, stream connect.ServerStream) error {
	order := shop.DefaultOrder()
	if err := stream.Receive(&order); err != nil {
		return err
	}
	receipt, err := shop.CreateOrder(ctx, order)
	if err != nil {
		return connect.NewError(connect.CodeAborted, err.Error())
	}
	return stream.Send(&receipt)
}

// codec uses the JSON library that ratstack does, which decodes faster than encoding/json.
type codec struct{}

func (codec) Name() string { return connect.CodecNameJSON }

func (codec) MarshalWrite(_ context.Context, dst io.Writer, message any) error {
	return json.MarshalWrite(dst, message)
}

func (codec) UnmarshalRead(_ context.Context, src io.Reader, message any) error {
	return json.UnmarshalRead(src, message)
}
