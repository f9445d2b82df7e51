// Package rpc offers capabilities as Connect procedures with JSON, at POST /rpc/<name>.
package rpc

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"path"
	"sync"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/httpio"
	"github.com/ratstack/ratstack/need"
)

// FailureType is the type of an error's one detail, whose value is the failure object as JSON.
const FailureType = "ratstack.Failure"

// Cartridge adds the procedures to `serve`.
type Cartridge struct{}

// Setup implements [ratstack.Cartridge].
func (Cartridge) Setup(s *ratstack.Setup) error {
	need.Declare(s, capability.RPC)
	s.Finish(func(instance *ratstack.Instance) error {
		handler := Handler(instance.Registry())
		s.Handle("POST /rpc/{name}", handler)
		// Each name too, so that a contract's own route cannot hide a procedure unnoticed.
		for _, spec := range instance.Registry().Visible(capability.Caller{Local: true, Surface: capability.RPC}) {
			s.Handle("POST /rpc/"+spec.Name, handler)
		}
		return nil
	})
	return nil
}

// Handler serves the capability that the path's last segment names, for a mux of your own. It checks
// neither Host nor Origin, and callers are anonymous until [capability.WithCaller] says otherwise.
func Handler(registry *capability.Registry) http.Handler {
	procedure := sync.OnceValue(func() http.Handler { return newProcedure(registry) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case httpio.MediaType(r) != httpio.JSON:
			httpio.RefuseType(w, r)
		case r.ContentLength > int64(registry.Limits().InputBytes):
			_, failure := registry.Call(r.Context(), capability.Request{Surface: capability.RPC, Name: path.Base(r.URL.Path), Oversize: true})
			httpio.Refusing(w, r, func(w http.ResponseWriter) {
				_ = connecthttp.NewErrorWriter().Write(w, r, toConnect(failure)) // A client that has gone leaves nobody to tell.
			})
		default:
			procedure().ServeHTTP(w, r)
		}
	})
}

// oneProcedure takes the handler from Mount. A single one serves every name, so a large catalog costs nothing.
type oneProcedure struct{ handler http.Handler }

const procedureName = "/call"

func (o *oneProcedure) Handle(pattern string, handler http.Handler) {
	if pattern == procedureName {
		o.handler = handler
	}
}

func newProcedure(registry *capability.Registry) http.Handler {
	server := connect.NewServer()
	server.Register(connect.Method{
		Spec: connect.Spec{Procedure: procedureName},
		Handler: func(ctx context.Context, _ connect.Spec, stream connect.ServerStream) error {
			return serve(ctx, registry, stream)
		},
	})
	var mounted oneProcedure
	connecthttp.Mount(&mounted, server,
		connecthttp.WithCodecs(rawCodec{}),
		connecthttp.WithReadMaxBytes(registry.Limits().InputBytes),
		connecthttp.WithCompressMinBytes(1<<10))
	return mounted.handler
}

func serve(ctx context.Context, registry *capability.Registry, stream connect.ServerStream) error {
	info, _ := connecthttp.ServerInfoForContext(ctx)
	request := capability.Request{Surface: capability.RPC, Name: path.Base(info.RequestURL().Path)}
	if err := stream.Receive(&request.Input); connect.CodeOf(err) == connect.CodeResourceExhausted {
		request.Oversize = true
	} else if err != nil {
		return toConnect(httpio.UnreadableBody())
	}
	output, failure := registry.Call(ctx, request)
	if failure != nil {
		return toConnect(failure)
	}
	return stream.Send(&output)
}

func toConnect(failure *capability.Error) *connect.Error {
	code := connect.CodeInternal
	_ = code.UnmarshalText([]byte(failure.Code.ConnectCode())) // The table has only Connect's names.
	return connect.NewError(code, failure.Message).WithDetail(&connect.ErrorDetail{Type: FailureType, Value: failure.JSON()})
}

// rawCodec moves JSON as it is, and leaves reading it to the call path.
type rawCodec struct{}

func (rawCodec) Name() string { return connect.CodecNameJSON }

func (rawCodec) MarshalWrite(_ context.Context, dst io.Writer, message any) error {
	_, err := dst.Write(*message.(*[]byte))
	return err
}

func (rawCodec) UnmarshalRead(_ context.Context, src io.Reader, message any) error {
	var content bytes.Buffer
	_, err := io.Copy(&content, src)
	*message.(*[]byte) = content.Bytes()
	return err
}
