package core

import (
	"flag"
	"testing"

	"go.uber.org/goleak"
)

// TestMain fixes rapid's seed, unless RAPID_SEED or -rapid.seed gives another.
func TestMain(m *testing.M) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			panic(err)
		}
	}
	goleak.VerifyTestMain(m)
}
