// Package stdout keeps a handler's stray prints out of a stream that a machine reads.
package stdout

import (
	"io"
	"os"
)

// Claim returns a writer to use in place of w. If w is the process's standard output,
// all else that is printed there goes to standard error until release is called.
func Claim(w io.Writer) (own io.Writer, release func(), err error) {
	if w != io.Writer(os.Stdout) {
		return w, func() {}, nil
	}
	return divert()
}
