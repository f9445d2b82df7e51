package core_test

import (
	"strings"
	"testing"

	"github.com/ratstack/ratstack/starter/core"
)

func TestAFileNameCannotForgeALine(t *testing.T) {
	if text := (core.Stats{Path: "a\n  lines  9"}).String(); !strings.HasPrefix(text, `a\n  lines  9`+"\n") {
		t.Errorf("got %q", text)
	}
}
