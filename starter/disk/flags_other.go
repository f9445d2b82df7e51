//go:build !unix

package disk

import "os"

// readWithoutWaiting needs no flag where a folder cannot hold a pipe.
const readWithoutWaiting = os.O_RDONLY
