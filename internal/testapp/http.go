package testapp

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

// A Reply is a whole HTTP response.
type Reply struct {
	Request string
	Status  int
	Header  http.Header
	Body    string
}

// Send makes one request. Each header is "Name: value", and a body is declared as JSON unless one says otherwise.
func Send(t testing.TB, method, url, body string, headers ...string) Reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	if request.Close = true; body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close() //nolint:errcheck // It was only read.
	content, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return Reply{method + " " + url + " " + strings.Join(headers, "; "), response.StatusCode, response.Header, string(content)}
}

// Is fails the test unless the reply has this status and its body has each of the parts.
func (r Reply) Is(t testing.TB, status int, parts ...string) {
	t.Helper()
	ok := r.Status == status
	for _, part := range parts {
		ok = ok && strings.Contains(r.Body, part)
	}
	if !ok {
		t.Errorf("%s\n got %d %.1000s\nwant %d with %q", r.Request, r.Status, r.Body, status, parts)
	}
}
