// Package client calls a served app from Go, with its contracts and no generated code:
//
//	receipt, err := CreateOrder.CallVia(ctx, client.Client{URL: "http://127.0.0.1:3000"}, order)
//	if sold, ok := errors.AsType[OutOfStock](err); ok { … }
package client

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"github.com/ratstack/ratstack/capability"
)

// A Client is a [capability.Invoker] for an app's REST surface. Only URL is required.
type Client struct {
	URL string
	// Header is sent with every call, such as Authorization.
	Header http.Header
	// HTTP is by default a client that follows no redirect, which would turn a call into a GET.
	HTTP *http.Client
	// ReplyBytes bounds a reply: 64 MiB by default.
	ReplyBytes int
}

// Invoke implements [capability.Invoker]. A failure of the call is a [*capability.Error],
// and any other error means that no answer came from the app.
func (c Client) Invoke(ctx context.Context, name string, input []byte) ([]byte, error) {
	response, err := c.post(ctx, name, input)
	if err != nil {
		return nil, fmt.Errorf("calling %s: %w", name, err)
	}
	defer response.Body.Close() //nolint:errcheck // It was only read.
	limit := cmp.Or(c.ReplyBytes, 64<<20)
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	var failure capability.Error
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the reply of %s: %w", name, err)
	case len(body) > limit:
		return nil, fmt.Errorf("the reply of %s is over %d bytes; raise the client's ReplyBytes", name, limit)
	case response.StatusCode == http.StatusNoContent:
		return []byte("{}"), nil
	case response.StatusCode < http.StatusMultipleChoices:
		return body, nil
	case json.Unmarshal(body, &failure) == nil && failure.Tag != "":
		return nil, &failure
	}
	return nil, fmt.Errorf("calling %s: the server answered %s, with no failure object", name, response.Status)
}

func (c Client) post(ctx context.Context, name string, input []byte) (*http.Response, error) {
	address, err := url.JoinPath(c.URL, url.PathEscape(name))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(input))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, c.Header)
	request.Header.Set("Content-Type", "application/json")
	if c.HTTP == nil {
		c.HTTP = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	}
	return c.HTTP.Do(request)
}
