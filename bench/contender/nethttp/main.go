// Command nethttp is the floor under every HTTP server: it drops the request and answers {}.
package main

import (
	"io"
	"net/http"

	"github.com/ratstack/ratstack/bench/internal/peer"
)

func main() {
	peer.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, "{}")
	}))
}
