//go:build unix

package disk

import "syscall"

// readWithoutWaiting keeps a pipe or a terminal that has just taken a file's place from holding up the open.
const readWithoutWaiting = syscall.O_RDONLY | syscall.O_NONBLOCK | syscall.O_NOCTTY
