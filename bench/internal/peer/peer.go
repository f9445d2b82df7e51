// Package peer holds what the peers' programs share.
package peer

import (
	_ "embed"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"slices"
)

// OrderSchema states the constraints of shop.Order, for the peers whose struct tags cannot.
//
//go:embed order.schema.json
var OrderSchema []byte

// OnStdio reports whether the program was started as ratstack's `mcp` command is.
func OnStdio() bool { return slices.Contains(os.Args[1:], "mcp") }

// Serve listens on a free loopback port, and announces it as ratstack's `serve` does.
func Serve(handler http.Handler) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(err)
	fmt.Fprintf(os.Stderr, "serving at http://%s\n", listener.Addr())
	Must(http.Serve(listener, handler))
}

// Must ends the program on an error.
func Must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
