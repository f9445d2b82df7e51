package rest_test

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/surface/rest"
)

// The page's behaviour in a browser is tested in integration/.

func docsHandler(t *testing.T, text string) http.Handler {
	t.Helper()
	nothing := func(context.Context, struct{}) (struct{}, error) { return struct{}{}, nil }
	registry, err := capability.NewRegistry([]capability.Capability{
		capability.Contract[struct{}, struct{}]{Name: "forAnyone", Description: text, Public: true}.Implement(nothing),
		capability.Contract[struct{}, struct{}]{Name: "forMembers"}.Implement(nothing),
		capability.Contract[struct{}, struct{}]{Name: "forTerminals", Surfaces: []capability.Surface{capability.CLI}}.Implement(nothing),
	}, capability.Options{})
	if err != nil {
		t.Fatal(err)
	}
	handler, err := rest.Handler(registry, rest.Options{Name: text, Version: text, Description: text})
	if err != nil {
		t.Fatal(err)
	}
	return handler
}

func docsFor(t *testing.T, handler http.Handler, caller capability.Caller) (page, policy string) {
	t.Helper()
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, httptest.NewRequestWithContext(capability.WithCaller(t.Context(), caller), http.MethodGet, "/docs", nil))
	if reply.Code != http.StatusOK {
		t.Fatalf("got %d: %s", reply.Code, reply.Body)
	}
	return reply.Body.String(), reply.Header().Get("Content-Security-Policy")
}

func TestDocsHoldOnlyWhatTheCallerMaySee(t *testing.T) {
	handler := docsHandler(t, "shop")
	for _, caller := range []capability.Caller{{Subject: "ada"}, {}} {
		page, _ := docsFor(t, handler, caller)
		for name, want := range map[string]bool{"forAnyone": true, "forMembers": !caller.Anonymous(), "forTerminals": false} {
			if got := strings.Contains(page, name); got != want {
				t.Errorf("%+v sees %s: %v", caller, name, got)
			}
		}
	}
}

func TestDocsTextAddsNoMarkup(t *testing.T) {
	plain, _ := docsFor(t, docsHandler(t, "shop"), capability.Caller{})
	marked, _ := docsFor(t, docsHandler(t, "</title></script><!--<script> {{script}} \xff"), capability.Caller{})
	if got, want := strings.Count(marked, "<"), strings.Count(plain, "<"); got != want {
		t.Errorf(`the page has %d of "<", and %d with plain text`, got, want)
	}
}

func TestDocsPolicyAllowsOnlyThePagesOwnCode(t *testing.T) {
	page, policy := docsFor(t, docsHandler(t, "shop"), capability.Caller{})
	wanted := []string{"default-src 'none';", "connect-src 'self';"}
	for directive, element := range map[string]string{"style-src": `(?s)<style>(.+?)</style>`, "script-src": `(?s)<script type="module">(.+?)</script>`} {
		sum := sha256.Sum256([]byte(regexp.MustCompile(element).FindStringSubmatch(page)[1]))
		wanted = append(wanted, directive+" 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"';")
	}
	for _, directive := range wanted {
		if !strings.Contains(policy, directive) {
			t.Errorf("%s lacks %s", policy, directive)
		}
	}
}
