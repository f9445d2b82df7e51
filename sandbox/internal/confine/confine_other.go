//go:build darwin || windows

package confine

// Self does nothing: these systems offer no confinement that a process can apply to itself without cgo.
func Self() error { return nil }
