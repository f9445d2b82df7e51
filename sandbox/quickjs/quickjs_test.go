//go:build (linux || darwin || windows) && (amd64 || arm64)

package quickjs_test

import (
	"testing"

	"github.com/ratstack/ratstack/sandbox/quickjs"
	"github.com/ratstack/ratstack/sandbox/sandboxtest"
)

func TestBehaviour(t *testing.T) {
	sandboxtest.Run(t, quickjs.New(quickjs.Options{}))
}
