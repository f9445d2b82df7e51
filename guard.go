package ratstack

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/httpio"
)

const (
	allowHostFlag   = "allow-host"
	allowOriginFlag = "allow-origin"
)

// A guard keeps web pages from calling the server through their visitor's browser: by their own
// Origin, or by a Host name that they have pointed at this machine. It also decides who is local.
type guard struct {
	listenHost     string
	loopback       bool
	hosts, origins []string
}

func (g *guard) trustsDirectRequests() bool { return g.loopback && g.hosts == nil }

// protect puts the guard in front of a server. A direct request's caller is set
// once for the server, since a context for each request would cost a copy of it.
func (g *guard) protect(server *http.Server) {
	base := capability.WithCaller(context.Background(), capability.Caller{Local: g.trustsDirectRequests()})
	server.BaseContext = func(net.Listener) context.Context { return base }
	server.Handler = g.wrap(server.Handler)
}

func (g *guard) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		switch {
		case !g.knowsHost(hostname(r.Host)):
			forbid(w, "Host", allowHostFlag)
			return
		case origin == "" || isOwnOrigin(origin, r.Host):
		case !slices.ContainsFunc(g.origins, func(allowed string) bool { return strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin) }):
			forbid(w, "Origin", allowOriginFlag)
			return
		case allowCrossOrigin(w, r):
			return
		}
		if isForwarded(r.Header) {
			r = r.WithContext(capability.WithCaller(r.Context(), capability.Caller{}))
		}
		next.ServeHTTP(w, r)
	})
}

func (g *guard) knowsHost(name string) bool {
	if address, err := netip.ParseAddr(name); err == nil && (address.IsLoopback() || !g.loopback) {
		return true // Nobody can point an address elsewhere.
	}
	return strings.EqualFold(name, "localhost") || name != "" && strings.EqualFold(name, g.listenHost) ||
		slices.ContainsFunc(g.hosts, func(allowed string) bool { return strings.EqualFold(hostname(allowed), name) })
}

func hostname(host string) string { return (&url.URL{Host: host}).Hostname() }

func isOwnOrigin(origin, host string) bool {
	scheme, rest, _ := strings.Cut(origin, "://")
	return (scheme == "http" || scheme == "https") && strings.EqualFold(rest, host)
}

// isForwarded spots a proxy on this machine, whose requests come from loopback too.
func isForwarded(header http.Header) bool {
	for name := range header {
		if strings.HasPrefix(name, "X-Forwarded-") || name == "Forwarded" || name == "Via" || name == "X-Real-Ip" {
			return true
		}
	}
	return false
}

// allowCrossOrigin adds the CORS headers, and reports whether it has answered a preflight.
func allowCrossOrigin(w http.ResponseWriter, r *http.Request) bool {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
	header.Add("Vary", "Origin")
	if r.Method != http.MethodOptions {
		return false
	}
	header.Set("Access-Control-Allow-Methods", r.Header.Get("Access-Control-Request-Method"))
	header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.WriteHeader(http.StatusNoContent)
	return true
}

func forbid(w http.ResponseWriter, header, flag string) {
	message := fmt.Sprintf("the request's %s is not allowed; to allow it, start serve with --%s", header, flag)
	httpio.WriteFailure(w, capability.Builtin(capability.ForbiddenError(message)))
}
