//go:build amd64 || arm64

package guest

import "os"

// pollableStdin is the plain stream, since Windows cannot poll an anonymous pipe.
func pollableStdin() *os.File { return os.Stdin }
