package rest_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/testapp"
	"github.com/ratstack/ratstack/ratstacktest"
	"github.com/ratstack/ratstack/surface/rest"
)

type lookup struct {
	ID    string         `json:"id"`
	Page  int            `json:"page" default:"1"`
	Tags  []string       `json:"tags,omitempty"`
	Near  *testapp.Place `json:"near,omitempty"`
	Fresh bool           `json:"fresh,omitzero"`
}

func routed(t *testing.T) *ratstacktest.App {
	type contract = capability.Contract[lookup, lookup]
	type route = capability.Route
	app := testapp.New(rest.Cartridge{})
	app.Capabilities = append(app.Capabilities,
		contract{Name: "getThing", ReadOnly: true, Route: route{Method: "GET", Path: "/things/{id}"}}.Implement(testapp.Identity),
		contract{Name: "putThing", Route: route{Method: "PUT", Path: "/things/{id}", Status: 201}}.Implement(testapp.Identity),
		contract{Name: "signUp", Public: true, Route: route{Form: true}}.Implement(testapp.Identity),
		capability.Contract[lookup, struct{}]{Name: "dropThing", Route: route{Method: "DELETE", Path: "/things/{id}", Status: 204}}.Implement(
			func(context.Context, lookup) (struct{}, error) { return struct{}{}, nil }),
		capability.Contract[struct{}, int]{Name: "busy"}.Implement(
			func(context.Context, struct{}) (int, error) {
				return 0, capability.RateLimitedError{RetryAfterSeconds: 7}
			}))
	return ratstacktest.Start(t, app)
}

func TestAContractsOwnRoute(t *testing.T) {
	url := routed(t).URL
	get := func(path string) testapp.Reply { return testapp.Send(t, "GET", url+path, "") }
	get("/things/a%2Fb?page=010&tags=x,y&tags=z&near.city=Ulm&fresh=true").
		Is(t, 200, `{"id":"a/b","page":10,"tags":["x,y","z"],"near":{"city":"Ulm","country":"DE"},"fresh":true}`)
	get("/things/a?page=1&page=2").Is(t, 400, `"path":"/page","message":"is given more than once"`)
	get("/things/a?id=b").Is(t, 400, `"path":"/id","message":"is given more than once"`)
	get("/things/a?pgae=1&near.ctiy=x").Is(t, 400, `"path":"/pgae"`, `did you mean \"page\"`, `"path":"/near/ctiy"`)
	get("/things/%ff?page=x").Is(t, 400, `"/id","message":"must be valid UTF-8"`, `"/page","message":"must be an integer"`)
	get("/things/a?page=%zz").Is(t, 400, "malformed query")

	testapp.Send(t, "PUT", url+"/things/a?utm_source=x", `{"page":2}`).Is(t, 201, `{"id":"a","page":2}`)
	testapp.Send(t, "PUT", url+"/things/a", `{"id":"b"}`).Is(t, 400, "given more than once")
	testapp.Send(t, "PUT", url+"/things/a?page=2", `{}`).Is(t, 400, "must be in the body")
	testapp.Send(t, "DELETE", url+"/things/a", "").Is(t, 204)
	testapp.Send(t, "POST", url+"/getThing", `{"id":"a"}`).Is(t, 200, `"id":"a"`)
}

func TestWhatIsNoCallStillGetsAFailureObject(t *testing.T) {
	url := routed(t).URL
	testapp.Send(t, "POST", url+"/ecko", "{}").Is(t, 404, "UnknownCapability", `did you mean \"echo\"`)
	testapp.Send(t, "POST", url+"/listItems", "", "Origin: "+url).Is(t, 415)
	testapp.Send(t, "POST", url+"/echo", "{}", "Content-Encoding: gzip").Is(t, 415, "uncompressed")
	if reply := testapp.Send(t, "POST", url+"/things/a", ""); reply.Status != 405 || reply.Header.Get("Allow") != "GET, PUT, DELETE" {
		t.Errorf("another method: %+v", reply)
	}
	if reply := testapp.Send(t, "POST", url+"/busy", ""); reply.Status != 429 || reply.Header.Get("Retry-After") != "7" {
		t.Errorf("rate limited: %+v", reply)
	}
}

func TestAFormTakesTheCallPathAndGetsAPage(t *testing.T) {
	url := routed(t).URL
	const form = "Content-Type: application/x-www-form-urlencoded"
	testapp.Send(t, "POST", url+"/signUp", "id=%3Cscript%3E&page=&fresh=on", form).Is(t, 200, "<h1>Done</h1>", "&lt;script&gt;", "page:  1", "fresh: true")
	testapp.Send(t, "POST", url+"/signUp", "page=x&%3Cb%3E=1", form).Is(t, 400, "id is required.", "page must be an integer.", "&lt;b&gt; is not a known")
	testapp.Send(t, "POST", url+"/signUp?id=a", "--b\r\nContent-Disposition: form-data; name=page\r\n\r\n3\r\n--b--\r\n", "Content-Type: multipart/form-data; boundary=b").
		Is(t, 200, "id:   a", "page: 3")
	testapp.Send(t, "POST", url+"/signUp", `{"id":"a"}`).Is(t, 200, `{"id":"a"`)
	testapp.Send(t, "POST", url+"/echo", "text=a", form).Is(t, 415)
}

func TestABodyPastTheLimitIsRefusedAtOnceAndCanStillBeSent(t *testing.T) {
	address := strings.TrimPrefix(routed(t).URL, "http://")
	const declared = 40 << 20
	for _, sent := range []int{0, declared} {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := fmt.Fprintf(conn, "POST /echo HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
			declared, strings.Repeat(" ", sent)); err != nil {
			t.Fatalf("a client that reads only after sending: %v", err)
		}
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatal(err)
		}
		if body, err := io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusRequestEntityTooLarge || !strings.Contains(string(body), "TooLarge") {
			t.Errorf("%d bytes sent: %s %s, %v", sent, response.Status, body, err)
		}
		_, _ = response.Body.Close(), conn.Close()
	}
}

func TestRepliesFitTheOpenAPIDocument(t *testing.T) {
	app := routed(t)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(app.Command(t.Context(), "", "openapi").Stdout))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("mem:api", document); err != nil {
		t.Fatal(err)
	}
	fits := func(pointer, body string) error {
		s, err := compiler.Compile("mem:api#/paths/~1buyBasket/post/" + pointer + "/schema")
		if err != nil {
			t.Fatal(err)
		}
		value, _ := jsonschema.UnmarshalJSON(strings.NewReader(body))
		return s.Validate(value)
	}
	const basket = `{"buyer":"ann","shipTo":{"city":"Ulm"},"lines":[{"item":"%s"}]}`
	for status, body := range map[int]string{200: fmt.Sprintf(basket, "tea"), 409: fmt.Sprintf(basket, "gone"), 400: `{"buyer":1}`} {
		reply := testapp.Send(t, "POST", app.URL+"/buyBasket", body)
		response := fmt.Sprintf("responses/%d/content/%s", status, strings.ReplaceAll(reply.Header.Get("Content-Type"), "/", "~1"))
		if err := fits(response, reply.Body); err != nil || fits(response, `{"tag":"Other"}`) == nil {
			t.Errorf("%d: %v", status, err)
		}
		if err := fits("requestBody/content/application~1json", body); (err == nil) == (status == http.StatusBadRequest) {
			t.Errorf("the request for %d: %v", status, err)
		}
	}
}

// An existing service mounts the routes, and says who its callers are.
func ExampleHandler() {
	registry, err := capability.NewRegistry(testapp.New().Capabilities, capability.Options{})
	if err != nil {
		panic(err)
	}
	api, err := rest.Handler(registry, rest.Options{Name: "shop", URL: "/api"})
	if err != nil {
		panic(err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		user, _, _ := r.BasicAuth() // A real service checks the credential.
		http.StripPrefix("/api", api).ServeHTTP(w, r.WithContext(capability.WithCaller(r.Context(), capability.Caller{Subject: user})))
	})

	for _, user := range []string{"", "ann"} {
		request, reply := httptest.NewRequest(http.MethodPost, "/api/echo", strings.NewReader(`{"text":"hi"}`)), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")
		request.SetBasicAuth(user, "")
		mux.ServeHTTP(reply, request)
		fmt.Println(reply.Code)
	}
	// Output:
	// 401
	// 200
}
