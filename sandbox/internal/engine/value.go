//go:build (linux || darwin || windows) && (amd64 || arm64)

package engine

import (
	"errors"
	"math"
	"unicode/utf8"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// A Value is a reference to a JavaScript value.
type Value struct {
	vm  *VM
	raw lib.TJSValue
}

// Thrown is a JavaScript exception.
type Thrown struct{ Value Value }

func (t Thrown) Error() string { return t.Value.String() }

// Exception returns the value that JavaScript sees for err.
func (vm *VM) Exception(err error) Value {
	if thrown, ok := errors.AsType[Thrown](err); ok {
		return thrown.Value
	}
	empty := vm.cString("")
	defer libc.Xfree(vm.tls, empty)
	lib.XJS_ThrowTypeError(vm.tls, vm.context, empty, 0)
	exception := vm.thrown().Value
	exception.Define("message", vm.String(err.Error()))
	return exception
}

// thrown takes the pending exception.
func (vm *VM) thrown() Thrown { return Thrown{Value{vm, lib.XJS_GetException(vm.tls, vm.context)}} }

func (vm *VM) checked(raw lib.TJSValue) (Value, error) {
	if raw.Ftag == lib.EJS_TAG_EXCEPTION {
		return vm.Undefined(), vm.thrown()
	}
	return Value{vm, raw}, nil
}

func (vm *VM) immediate(tag int64, bits uint64) Value {
	return Value{vm, lib.TJSValue{Ftag: tag, Fu: lib.TJSValueUnion{Fuint641: bits}}}
}

// Undefined returns undefined.
func (vm *VM) Undefined() Value { return vm.immediate(lib.EJS_TAG_UNDEFINED, 0) }

// Number makes a number.
func (vm *VM) Number(f float64) Value {
	if n := int32(f); math.Float64bits(float64(n)) == math.Float64bits(f) {
		return vm.immediate(lib.EJS_TAG_INT, uint64(uint32(n)))
	}
	return vm.immediate(lib.EJS_TAG_FLOAT64, math.Float64bits(f))
}

// String makes a string.
func (vm *VM) String(s string) Value {
	p := vm.cString(s)
	defer libc.Xfree(vm.tls, p)
	return Value{vm, lib.XJS_NewStringLen(vm.tls, vm.context, p, lib.Tsize_t(len(s)))}
}

// Object makes an empty object.
func (vm *VM) Object() Value { return Value{vm, lib.XJS_NewObject(vm.tls, vm.context)} }

// Global returns globalThis.
func (vm *VM) Global() Value { return Value{vm, lib.XJS_GetGlobalObject(vm.tls, vm.context)} }

// Keep returns a second reference to v.
func (v Value) Keep() Value { return Value{v.vm, lib.XDupValue(v.vm.tls, v.vm.context, v.raw)} }

// Free gives up the reference.
func (v Value) Free() {
	if v.raw.Ftag < 0 { // Other tags are not counted.
		lib.XFreeValue(v.vm.tls, v.vm.context, v.raw)
	}
}

func (v Value) bits() uint64 { return v.raw.Fu.Fuint641 }

func (v Value) class() lib.TJSClassID { return lib.XJS_GetClassID(v.vm.tls, v.raw) }

// Is reports whether v and other are the same object.
func (v Value) Is(other Value) bool {
	return v.isObject() && other.isObject() && v.bits() == other.bits()
}

func (v Value) isObject() bool { return v.raw.Ftag == lib.EJS_TAG_OBJECT }

// IsUndefined reports whether v is undefined.
func (v Value) IsUndefined() bool { return v.raw.Ftag == lib.EJS_TAG_UNDEFINED }

// IsString reports whether v is a string.
func (v Value) IsString() bool {
	return v.raw.Ftag == lib.EJS_TAG_STRING || v.raw.Ftag == lib.EJS_TAG_STRING_ROPE
}

// IsFunction reports whether v can be called.
func (v Value) IsFunction() bool { return lib.XJS_IsFunction(v.vm.tls, v.vm.context, v.raw) != 0 }

// IsError reports whether v is an Error.
func (v Value) IsError() bool { return v.class() == lib.EJS_CLASS_ERROR }

// IsPromise reports whether v is a Promise.
func (v Value) IsPromise() bool { return v.class() == lib.EJS_CLASS_PROMISE }

// Float returns v if it is a number, and otherwise NaN.
func (v Value) Float() float64 {
	switch v.raw.Ftag {
	case lib.EJS_TAG_INT:
		return float64(int32(v.bits()))
	case lib.EJS_TAG_FLOAT64:
		return math.Float64frombits(v.bits())
	}
	return math.NaN()
}

// String converts v as JavaScript does, and gives "" if that throws.
// Half of a surrogate pair, which UTF-8 cannot hold, becomes U+FFFD.
func (v Value) String() string { return v.Prefix(math.MaxInt) }

// Prefix is like String, but stops soon after n bytes.
func (v Value) Prefix(n int) string {
	vm := v.vm
	p := lib.XJS_ToCStringLen2(vm.tls, vm.context, vm.out, v.raw, 0)
	if p == 0 {
		vm.thrown().Value.Free()
		return ""
	}
	defer lib.XJS_FreeCString(vm.tls, vm.context, p)
	text := unsafe.Slice(at[byte](p), *at[int](vm.out))
	for n < len(text) && !utf8.RuneStart(text[n]) {
		n++
	}
	return wellFormed(text[:min(n, len(text))])
}

func wellFormed(text []byte) string {
	if utf8.Valid(text) {
		return string(text)
	}
	valid := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError {
			size = min(3, len(text)) // The engine writes a lone surrogate in three bytes.
		}
		valid, text = utf8.AppendRune(valid, r), text[size:]
	}
	return string(valid)
}

// Source returns the text that defined a function.
func (v Value) Source() string {
	source, _ := v.vm.sourceOf.Call(v) // Undefined, if v is no function.
	return source.String()
}

// Get reads a property, and gives undefined if that throws.
func (v Value) Get(name string) Value {
	key := v.vm.atom(name)
	defer lib.XJS_FreeAtom(v.vm.tls, v.vm.context, key)
	property, _ := v.property(key)
	return property
}

func (v Value) property(key lib.TJSAtom) (Value, error) {
	return v.vm.checked(lib.XJS_GetPropertyInternal(v.vm.tls, v.vm.context, v.raw, key, v.raw, 0))
}

func (v Value) element(i int) (Value, error) {
	return v.vm.checked(lib.XJS_GetPropertyUint32(v.vm.tls, v.vm.context, v.raw, uint32(i)))
}

// Define gives an ordinary object a property of its own, and takes over the reference to value.
func (v Value) Define(name string, value Value) {
	key := v.vm.atom(name)
	defer lib.XJS_FreeAtom(v.vm.tls, v.vm.context, key)
	lib.XJS_DefinePropertyValue(v.vm.tls, v.vm.context, v.raw, key, value.raw, lib.MJS_PROP_C_W_E)
}

// Call calls the function v.
func (v Value) Call(args ...Value) (Value, error) { return v.callOn(v.vm.Undefined(), args...) }

func (v Value) callOn(this Value, args ...Value) (Value, error) {
	vm := v.vm
	size := (len(args) + 1) * int(unsafe.Sizeof(v.raw))
	argv := vm.tls.Alloc(size)
	defer vm.tls.Free(size)
	slots := unsafe.Slice(at[lib.TJSValue](argv), len(args))
	for i, arg := range args {
		slots[i] = arg.raw
	}
	return vm.checked(lib.XJS_Call(vm.tls, vm.context, v.raw, this.raw, int32(len(args)), argv))
}

// Pending reports whether v is a promise that has not settled.
func (v Value) Pending() bool { return v.IsPromise() && v.state() == lib.EJS_PROMISE_PENDING }

// Settled returns what awaiting v gives, once it is not pending.
func (v Value) Settled() (Value, error) {
	switch {
	case !v.IsPromise():
		return v.Keep(), nil
	case v.state() == lib.EJS_PROMISE_REJECTED:
		v.vm.markHandled(v)
		return v.vm.Undefined(), Thrown{v.outcome()}
	}
	return v.outcome(), nil
}

func (v Value) state() lib.TJSPromiseStateEnum {
	return lib.XJS_PromiseState(v.vm.tls, v.vm.context, v.raw)
}

func (v Value) outcome() Value {
	return Value{v.vm, lib.XJS_PromiseResult(v.vm.tls, v.vm.context, v.raw)}
}

// Awaited reports whether any code has awaited or chained on the promise that the function v resolves.
func (v Value) Awaited() bool {
	promise := Value{v.vm, at[lib.TJSPromiseFunctionData](v.opaque()).Fpromise}
	return at[lib.TJSPromiseData](promise.opaque()).Fis_handled != 0
}

// opaque returns what the engine keeps inside an object, which depends on its class.
func (v Value) opaque() uintptr { return lib.XJS_GetOpaque(v.vm.tls, v.raw, v.class()) }
