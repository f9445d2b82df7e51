//go:build (linux || darwin || windows) && (amd64 || arm64)

package engine

import (
	"math"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// A heap meters the engine's memory. The engine's own limit throws an error that a program can
// catch, or a bare null, or drops a promise reaction; this one ends the run.
type heap struct {
	limit     lib.Tsize_t
	exhausted func()
	// large holds the sizes asked for, since malloc rounds these up to a power of two that is never touched.
	large map[uintptr]lib.Tsize_t
}

const largeBlock = 16 << 10

// LimitMemory bounds the bytes that the engine holds.
func (vm *VM) LimitMemory(bytes int64) { vm.heap.limit = lib.Tsize_t(bytes) }

// allocator returns the table of C functions through which the engine gets memory.
func (vm *VM) allocator(exhausted func()) uintptr {
	h := &vm.heap
	*h = heap{limit: math.MaxInt64, exhausted: exhausted, large: map[uintptr]lib.Tsize_t{}}
	table := libc.Xmalloc(vm.tls, lib.Tsize_t(unsafe.Sizeof(lib.TJSMallocFunctions{})))
	*at[lib.TJSMallocFunctions](table) = lib.TJSMallocFunctions{
		Fjs_malloc:             callback(vm, h.allocate),
		Fjs_free:               callback(vm, h.free),
		Fjs_realloc:            callback(vm, h.resize),
		Fjs_malloc_usable_size: callback(vm, h.sizeOf),
	}
	return table
}

func (h *heap) allocate(tls *libc.TLS, state uintptr, size lib.Tsize_t) uintptr {
	return h.resize(tls, state, 0, max(size, 1))
}

func (h *heap) free(tls *libc.TLS, state, block uintptr) { h.resize(tls, state, block, 0) }

func (h *heap) resize(tls *libc.TLS, state, block uintptr, size lib.Tsize_t) uintptr {
	// The engine reads this total to decide when to collect cycles.
	held := &at[lib.TJSMallocState](state).Fmalloc_size
	*held -= h.sizeOf(tls, block)
	delete(h.large, block)
	if size == 0 {
		libc.Xfree(tls, block)
		return 0
	}
	if size > h.limit || *held+size > h.limit {
		h.exhausted()
	}
	if block = libc.Xrealloc(tls, block, size); block == 0 {
		h.exhausted()
	}
	if size > largeBlock {
		h.large[block] = size
	}
	*held += h.sizeOf(tls, block)
	return block
}

func (h *heap) sizeOf(tls *libc.TLS, block uintptr) lib.Tsize_t {
	if size, ok := h.large[block]; ok || block == 0 {
		return size
	}
	return libc.Xmalloc_usable_size(tls, block)
}
