package rpc_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"github.com/go-json-experiment/json"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/testapp"
	"github.com/ratstack/ratstack/ratstacktest"
	"github.com/ratstack/ratstack/surface/rpc"
)

type codec struct{}

func (codec) Name() string { return connect.CodecNameJSON }

func (codec) MarshalWrite(_ context.Context, w io.Writer, message any) error {
	return json.MarshalWrite(w, message)
}

func (codec) UnmarshalRead(_ context.Context, r io.Reader, message any) error {
	return json.UnmarshalRead(r, message)
}

func TestConnectsOwnClient(t *testing.T) {
	app := testapp.New(rpc.Cartridge{})
	app.Limits.InputBytes = 10_000
	transport := new(http.Transport)
	defer transport.CloseIdleConnections()
	client := connect.NewClient(connecthttp.NewTransport(&http.Client{Transport: transport}, ratstacktest.Start(t, app).URL,
		connecthttp.WithCodecs(codec{}), connecthttp.WithSendGzip()))
	call := func(name, text string) (reply testapp.Text, err error) {
		err = client.CallUnary(t.Context(), connect.Spec{Procedure: "/rpc/" + name}, testapp.Text{Text: text}, &reply)
		return reply, err
	}
	long := strings.Repeat("a", 5000)
	if reply, err := call("echo", long); reply.Text != long || err != nil {
		t.Errorf("got %.20q, %v", reply.Text, err)
	}
	for _, c := range []struct {
		name, text string
		code       connect.Code
		tag        string
	}{
		{"misbehave", "unavailable", connect.CodeUnavailable, "Unavailable"},
		{"nope", "", connect.CodeNotFound, "UnknownCapability"},
		{"echo", long + long + long, connect.CodeResourceExhausted, "TooLarge"}, // It is small until it is unpacked.
	} {
		_, err := call(c.name, c.text)
		failure, ok := errors.AsType[*connect.Error](err)
		if !ok || failure.Code() != c.code || len(failure.Details()) != 1 ||
			failure.Details()[0].Type != rpc.FailureType || !strings.Contains(string(failure.Details()[0].Value), `"tag":"`+c.tag+`"`) {
			t.Errorf("%s: %v", c.tag, err)
		}
	}
}

func TestTheProtocolsOwnHeaders(t *testing.T) {
	app := testapp.New(rpc.Cartridge{})
	app.Capabilities = []capability.Capability{testapp.List.Implement(func(ctx context.Context, _ struct{}) ([]string, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})}
	url := ratstacktest.Start(t, app).URL + "/rpc/listItems"
	testapp.Send(t, "POST", url, "{}", "Connect-Timeout-Ms: 1").Is(t, 504, "deadline_exceeded")
	testapp.Send(t, "POST", url, "{}", "Connect-Timeout-Ms: 12345678901").Is(t, 400, "Connect-Timeout-Ms")
	testapp.Send(t, "POST", url, "{}", "Connect-Protocol-Version: 2").Is(t, 400, "Connect-Protocol-Version")
	testapp.Send(t, "POST", url, "{}", "Content-Encoding: br").Is(t, 501, "unimplemented", "gzip")
	testapp.Send(t, "POST", url, "{}", "Content-Encoding: gzip").Is(t, 400, "could not be read")
	testapp.Send(t, "GET", url, "").Is(t, 405)
}
