package httpio

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/ratstack/ratstack/capability"
)

// A Router is an http.ServeMux that reports a collision as an error, answers 404 and 405 with
// failure objects, and finds a fixed route with one map look-up, however many there are.
type Router struct {
	registry *capability.Registry
	fixed    map[fixedRoute]http.Handler
	patterns http.ServeMux
	size     int
}

type fixedRoute struct{ method, path string }

// NewRouter returns a router that suggests the registry's names for an unknown path.
func NewRouter(registry *capability.Registry) *Router {
	return &Router{registry: registry, fixed: map[fixedRoute]http.Handler{}}
}

// Len is the number of routes.
func (r *Router) Len() int { return r.size }

// Handle adds a route. The pattern is http.ServeMux's, and must have a method: "GET /orders/{id}".
func (r *Router) Handle(pattern string, handler http.Handler) (err error) {
	r.size++
	method, path, _ := strings.Cut(pattern, " ")
	switch route := (fixedRoute{method, path}); {
	case !strings.HasPrefix(path, "/"):
		return fmt.Errorf(`the route %q needs a method and a path, as "GET /page"`, pattern)
	case r.fixed[route] != nil:
		return fmt.Errorf("the route %s is taken; rename or move one of the two", pattern)
	case !strings.Contains(path, "{") && !strings.HasSuffix(path, "/"):
		r.fixed[route] = handler
		return nil
	}
	defer func() {
		if cause := recover(); cause != nil { // ServeMux has no other way to say so.
			err = fmt.Errorf("the route %s cannot be added; rename or move it: %v", pattern, cause)
		}
	}()
	r.patterns.Handle(pattern, handler)
	return nil
}

func (r *Router) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if handler := r.find(req); handler != nil {
		handler.ServeHTTP(w, req)
		return
	}
	var allowed []string
	probe := *req
	for _, probe.Method = range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if r.find(&probe) != nil {
			allowed = append(allowed, probe.Method)
		}
	}
	if allowed == nil {
		WriteFailure(w, r.registry.Unknown(capability.CallerOn(req.Context(), capability.REST), strings.TrimPrefix(req.URL.Path, "/")))
		return
	}
	RefuseMethod(w, allowed...)
}

func (r *Router) find(req *http.Request) http.Handler {
	method := req.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	// An escaped slash belongs to a parameter, and must not match a slash of a fixed path.
	if handler := r.fixed[fixedRoute{method, req.URL.Path}]; handler != nil && !strings.Contains(strings.ToLower(req.URL.RawPath), "%2f") {
		return handler
	}
	if _, pattern := r.patterns.Handler(req); pattern != "" {
		return &r.patterns // Only its ServeHTTP sets the path's values.
	}
	return nil
}
