//go:build !unix

package stdout

import (
	"io"
	"os"
)

// divert catches only what is printed through os.Stdout from now on.
func divert() (io.Writer, func(), error) {
	own := os.Stdout
	os.Stdout = os.Stderr
	return own, func() { os.Stdout = own }, nil
}
