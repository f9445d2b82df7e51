package ratstack_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/testapp"
	"github.com/ratstack/ratstack/ratstacktest"
	"github.com/ratstack/ratstack/surface/rest"
)

func TestTheGuardsCoverEveryRoute(t *testing.T) {
	app := ratstacktest.Start(t, wholeShop())
	for _, path := range []string{"/echo", "/execute", "/rpc/echo", "/mcp", "/mcp/code"} {
		for _, c := range []struct {
			header string
			status int
			says   string
		}{
			{"Host: other.example", 403, "--allow-host"},
			{"Host: localhost.other.example", 403, "--allow-host"},
			{"Host: 192.0.2.1", 403, "--allow-host"},
			{"Origin: https://other.example", 403, "--allow-origin"},
			{"Origin: http://127.0.0.1:1", 403, "--allow-origin"},
			{"Origin: null", 403, "--allow-origin"},
			{"Content-Type: text/plain", 415, "application/json"},
			{"Content-Type: application/x-www-form-urlencoded", 415, "application/json"},
		} {
			testapp.Send(t, "POST", app.URL+path, "{}", c.header).Is(t, c.status, c.says)
		}
	}
	for _, header := range []string{"Origin: " + app.URL, "Host: LOCALHOST:80", "Host: [::1]:80", "Content-Type: Application/JSON; charset=utf-8"} {
		testapp.Send(t, "POST", app.URL+"/echo", `{"text":"a"}`, header).Is(t, 200, `"a"`)
	}
}

func TestOnlyADirectRequestToAPrivateServerIsLocal(t *testing.T) {
	isAnonymous := func(url string, headers ...string) {
		t.Helper()
		testapp.Send(t, "POST", url+"/echo", `{"text":"a"}`, headers...).Is(t, 401, "Unauthenticated")
		testapp.Send(t, "POST", url+"/execute", `{"code":"1"}`, headers...).Is(t, 401, "Unauthenticated")
		testapp.Send(t, "POST", url+"/listItems", "", headers...).Is(t, 200, "[]")
		for _, reply := range []testapp.Reply{
			testapp.Send(t, "GET", url+"/openapi.json", "", headers...),
			testapp.Send(t, "POST", url+"/buyBaskets", "", headers...),
			testapp.Send(t, "POST", url+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, append(headers, "Accept: */*")...),
		} {
			if !strings.Contains(reply.Body, "listItems") || strings.Contains(reply.Body, `buyBasket"`) || strings.Contains(reply.Body, `buyBasket\"`) {
				t.Errorf("an anonymous caller sees %s", reply.Body)
			}
		}
	}
	private := ratstacktest.Start(t, wholeShop())
	testapp.Send(t, "GET", private.URL+"/openapi.json", "").Is(t, 200, "buyBasket") // What is cached now must not reach the next caller.
	isAnonymous(private.URL, "X-Forwarded-For: 192.0.2.1")
	isAnonymous(private.URL, "Forwarded: for=192.0.2.1")

	named := ratstacktest.Start(t, wholeShop(), "--allow-host", "shop.example")
	isAnonymous(named.URL)
	isAnonymous(named.URL, "Host: shop.example")
}

func TestAnAllowedOriginGetsCORS(t *testing.T) {
	const origin = "https://ui.example"
	app := ratstacktest.Start(t, wholeShop(), "--allow-origin", origin)
	for method, status := range map[string]int{"OPTIONS": 204, "POST": 200} {
		reply := testapp.Send(t, method, app.URL+"/listItems", "{}", "Origin: "+origin, "Access-Control-Request-Method: POST")
		if reply.Status != status || reply.Header.Get("Access-Control-Allow-Origin") != origin {
			t.Errorf("%s: %+v", method, reply)
		}
	}
}

func TestStoppingLetsCallsInFlightFinish(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var url string
	app := testapp.New(rest.Cartridge{})
	app.Capabilities = []capability.Capability{testapp.Echo.Implement(func(call context.Context, in testapp.Text) (testapp.Text, error) {
		for stop(); ; { // Until the server has stopped listening.
			response, err := http.Head(url)
			if err != nil {
				return in, call.Err()
			}
			_ = response.Body.Close()
		}
	})}
	instance, err := app.Start()
	if err != nil {
		t.Fatal(err)
	}
	messages, stderr := io.Pipe()
	status := make(chan int)
	go func() { status <- instance.Run(ctx, []string{"serve", "--port", "0"}, ratstack.Streams{Err: stderr}) }()
	line, _ := bufio.NewReader(messages).ReadString('\n')
	_, url, _ = strings.Cut(strings.TrimSpace(line), " at ")
	testapp.Send(t, "POST", url+"/echo", `{"text":"last"}`).Is(t, 200, "last")
	if got := <-status; got != 0 {
		t.Errorf("exit %d", got)
	}
}
