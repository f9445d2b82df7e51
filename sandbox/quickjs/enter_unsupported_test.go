//go:build !((linux || darwin || windows) && (amd64 || arm64))

package quickjs

import (
	"errors"
	"testing"

	"github.com/ratstack/ratstack/sandbox"
)

func TestWithoutAnEngineNothingRuns(t *testing.T) {
	result, err := New(Options{}).Run(t.Context(), sandbox.Program{Code: "1"})
	if err != nil || result.Fault == nil || result.Fault.Kind != sandbox.Host || !errors.Is(result.Fault.Cause, errors.ErrUnsupported) {
		t.Errorf("result = %+v, error = %v", result, err)
	}
}
