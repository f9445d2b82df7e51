//go:build (linux || darwin || windows) && (amd64 || arm64)

package engine

import (
	"encoding/binary"
	"unsafe"

	lib "modernc.org/libquickjs"
)

// A Watch knows which of a program's functions were ever entered, by whatever route.
//
// The engine has no hook for calls, so each function gets a breakpoint before its first instruction.
// It reads a getter of numbers, which notes the entry and moves the function's start past the breakpoint.
// From then on the function runs at full speed, with the offsets that its line table expects.
type Watch struct {
	vm        *VM
	getter    lib.TJSAtom
	functions []watched
	anyRan    bool
}

type watched struct {
	code  *lib.TJSFunctionBytecode
	start uintptr // The first instruction after the breakpoint.
}

const defineGetter = `note => {
	"use strict";
	const key = Symbol();
	Object.defineProperty(Number.prototype, key, { get() { note(this) } });
	return key;
}`

// Watch watches the functions that are nested at least depth deep in c, which must not have run.
func (c Code) Watch(depth int) (*Watch, error) {
	w, top := &Watch{vm: c.compiled.vm}, c.compiled
	if c.isModule() {
		top.raw = at[lib.TJSModuleDef](uintptr(top.bits())).Ffunc_obj
	}
	return w, w.walk(top, depth)
}

func (w *Watch) walk(function Value, depth int) error {
	code := at[lib.TJSFunctionBytecode](uintptr(function.bits()))
	if depth <= 0 {
		if err := w.setBreakpoint(code); err != nil {
			return err
		}
		function.Keep() // The engine must never free code that it did not lay out.
	}
	for _, constant := range unsafe.Slice(at[lib.TJSValue](code.Fcpool), code.Fcpool_count) {
		if constant.Ftag == lib.EJS_TAG_FUNCTION_BYTECODE {
			if err := w.walk(Value{w.vm, constant}, depth-1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Watch) setBreakpoint(code *lib.TJSFunctionBytecode) error {
	if w.getter == 0 {
		if err := w.defineGetter(); err != nil {
			return err
		}
	}
	patched := binary.NativeEndian.AppendUint32([]byte{lib.EOP_push_i32}, uint32(len(w.functions)))
	patched = binary.NativeEndian.AppendUint32(append(patched, lib.EOP_get_field), w.getter)
	patched = append(patched, lib.EOP_drop)
	breakpoint := uintptr(len(patched))
	patched = append(patched, unsafe.Slice(at[byte](code.Fbyte_code_buf), code.Fbyte_code_len)...)

	code.Fbyte_code_buf = w.vm.cString(string(patched))
	code.Fstack_size = max(code.Fstack_size, 1)
	w.functions = append(w.functions, watched{code: code, start: code.Fbyte_code_buf + breakpoint})
	return nil
}

func (w *Watch) defineGetter() error {
	define, err := w.vm.Eval("watch", defineGetter)
	if err != nil {
		return err
	}
	key, err := define.Call(w.vm.Function(1, w.note))
	w.getter = lib.XJS_ValueToAtom(w.vm.tls, w.vm.context, key.raw)
	return err
}

func (w *Watch) note(args []Value) (Value, error) {
	// A program can find the getter, and pass it any number.
	if i := args[0].Float(); i >= 0 && i < float64(len(w.functions)) {
		f := w.functions[int(i)]
		f.code.Fbyte_code_buf, w.anyRan = f.start, true
	}
	return w.vm.Undefined(), nil
}

// MayHaveRun reports whether function, or another closure of its code, was entered.
// One that is not watched, such as a bound function, may have run if any has.
func (w *Watch) MayHaveRun(function Value) bool {
	code := at[lib.TJSFunctionBytecode](function.opaque())
	for _, f := range w.functions {
		if f.code == code {
			return code.Fbyte_code_buf == f.start
		}
	}
	return w.anyRan
}

// Idle reports whether there are functions, and none of them was entered.
func (w *Watch) Idle() bool { return len(w.functions) > 0 && !w.anyRan }
