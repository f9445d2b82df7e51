package catalog

import (
	"slices"
	"sync"

	"github.com/ratstack/ratstack/capability"
)

// A Cache keeps a document that was made from the capabilities a caller may see.
// Those are its key, so no caller gets a document made for one who may see more.
type Cache[T any] struct {
	mu      sync.Mutex
	entries []cached[T]
}

type cached[T any] struct {
	specs []*capability.Spec
	value T
}

// Get returns what build makes of specs, which it calls only for a list that it has not lately seen.
func (c *Cache[T]) Get(specs []*capability.Spec, build func([]*capability.Spec) T) T {
	const kept = 8
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range c.entries {
		if slices.Equal(entry.specs, specs) {
			return entry.value
		}
	}
	value := build(specs)
	c.entries = append(c.entries[max(0, len(c.entries)+1-kept):], cached[T]{specs, value})
	return value
}
