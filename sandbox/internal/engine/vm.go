//go:build (linux || darwin || windows) && (amd64 || arm64)

// Package engine binds QuickJS for a process that runs one program and exits.
//
// It calls modernc.org/libquickjs directly, because that module's Go wrapper cannot report a failed
// allocation or an unhandled rejection, name a script, or walk a value without running JavaScript.
//
// Values are counted references. Whoever gets one from a function owns it, and arguments are
// borrowed. Since the process is short-lived, only values that are large or many need to be freed.
package engine

import (
	"slices"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// A VM is one JavaScript realm. It is never closed, and is not safe for concurrent use.
type VM struct {
	tls     *libc.TLS
	runtime uintptr
	context uintptr
	heap    heap

	// out is C memory for what a call returns through pointers. Read it before the next call.
	out uintptr
	// callbacks keeps alive the closures of which the engine holds only addresses.
	callbacks []unsafe.Pointer
	unhandled []Value

	// Built-ins as they were before any program could replace them.
	bigInt, spread, unbox, sourceOf, objectPrototype Value
	toJSON, length                                   lib.TJSAtom
}

const builtIns = `({
	bigInt: BigInt,
	spread: iterable => [...iterable],
	unbox: box => box.valueOf(),
	sourceOf: Function.prototype.call.bind(Function.prototype.toString),
	objectPrototype: Object.prototype,
})`

// New makes a VM. It calls exhausted, which must not return, in place of failing an allocation.
func New(exhausted func()) (*VM, error) {
	vm := &VM{tls: libc.NewTLS()}
	vm.out = libc.Xmalloc(vm.tls, 16)
	vm.runtime = lib.XJS_NewRuntime2(vm.tls, vm.allocator(exhausted), 0)
	vm.context = lib.XJS_NewContext(vm.tls, vm.runtime)
	lib.XJS_SetHostPromiseRejectionTracker(vm.tls, vm.runtime, callback(vm, vm.trackRejection), 0)

	kept, err := vm.Eval("engine", builtIns)
	if err != nil {
		return nil, err
	}
	vm.bigInt, vm.spread, vm.unbox = kept.Get("bigInt"), kept.Get("spread"), kept.Get("unbox")
	vm.sourceOf, vm.objectPrototype = kept.Get("sourceOf"), kept.Get("objectPrototype")
	vm.toJSON, vm.length = vm.atom("toJSON"), vm.atom("length")
	return vm, nil
}

// A Goal is the grammar by which source is read.
type Goal int32

// The goals.
const (
	// Script gives the value of its last expression.
	Script Goal = lib.MJS_EVAL_TYPE_GLOBAL
	// AsyncScript may await, and gives a promise of {value}.
	AsyncScript Goal = lib.MJS_EVAL_TYPE_GLOBAL | lib.MJS_EVAL_FLAG_ASYNC
	// Module may await and export, and gives a promise of its end.
	Module Goal = lib.MJS_EVAL_TYPE_MODULE
)

// Code is compiled source that has not run.
type Code struct{ compiled Value }

// Compile parses source and runs none of it. Stack traces call it name.
func (vm *VM) Compile(name, source string, goal Goal) (Code, error) {
	cName, cSource := vm.cString(name), vm.cString(source)
	defer libc.Xfree(vm.tls, cName)
	defer libc.Xfree(vm.tls, cSource)
	flags := int32(goal) | lib.MJS_EVAL_FLAG_COMPILE_ONLY
	compiled, err := vm.checked(lib.XJS_Eval(vm.tls, vm.context, cSource, lib.Tsize_t(len(source)), cName, flags))
	return Code{compiled}, err
}

// Run runs c, which can be done once.
func (c Code) Run() (Value, error) {
	vm := c.compiled.vm
	if c.isModule() { // What is run is the program, so if (import.meta.main) must hold.
		meta := Value{vm, lib.XJS_GetImportMeta(vm.tls, vm.context, uintptr(c.compiled.bits()))}
		meta.Define("main", vm.immediate(lib.EJS_TAG_BOOL, 1))
	}
	return vm.checked(lib.XJS_EvalFunction(vm.tls, vm.context, c.compiled.raw))
}

// Discard frees code that will not run. A module belongs to the realm.
func (c Code) Discard() {
	if !c.isModule() {
		c.compiled.Free()
	}
}

func (c Code) isModule() bool { return c.compiled.raw.Ftag == lib.EJS_TAG_MODULE }

// Exports returns the namespace of a module that has run.
func (c Code) Exports() (Value, error) {
	vm := c.compiled.vm
	return vm.checked(lib.XJS_GetModuleNamespace(vm.tls, vm.context, uintptr(c.compiled.bits())))
}

// Eval compiles and runs a script.
func (vm *VM) Eval(name, source string) (Value, error) {
	code, err := vm.Compile(name, source, Script)
	if err != nil {
		return Value{}, err
	}
	return code.Run()
}

// RunJobs runs promise reactions until none is left.
func (vm *VM) RunJobs() error {
	for {
		switch ran := lib.XJS_ExecutePendingJob(vm.tls, vm.runtime, vm.out); {
		case ran == 0:
			return nil
		case ran < 0:
			return vm.thrown()
		}
	}
}

// Unhandled returns the reasons of the rejected promises that have no handler, oldest first.
func (vm *VM) Unhandled() []Value {
	var reasons []Value
	for _, promise := range vm.unhandled {
		reasons = append(reasons, promise.outcome())
	}
	return reasons
}

func (vm *VM) trackRejection(_ *libc.TLS, _ uintptr, promise, _ lib.TJSValue, handled int32, _ uintptr) {
	if handled == 0 {
		vm.unhandled = append(vm.unhandled, Value{vm, promise}.Keep())
	} else {
		vm.markHandled(Value{vm, promise})
	}
}

func (vm *VM) markHandled(promise Value) {
	if i := slices.IndexFunc(vm.unhandled, promise.Is); i >= 0 {
		vm.unhandled = slices.Delete(vm.unhandled, i, i+1)
		promise.Free()
	}
}

// Function makes a JavaScript function of f, which gets at least arity arguments.
// An error of f is thrown: a [Thrown] as its value, any other as a TypeError.
func (vm *VM) Function(arity int, f func(args []Value) (Value, error)) Value {
	native := func(_ *libc.TLS, _ uintptr, _ lib.TJSValue, argc int32, argv uintptr) lib.TJSValue {
		// The engine pads argv with undefined up to the arity.
		args := make([]Value, max(int(argc), arity))
		for i, raw := range unsafe.Slice(at[lib.TJSValue](argv), len(args)) {
			args[i] = Value{vm, raw}
		}
		result, err := f(args)
		if err != nil {
			return lib.XJS_Throw(vm.tls, vm.context, vm.Exception(err).raw)
		}
		return result.raw
	}
	return Value{vm, lib.XJS_NewCFunction2(vm.tls, vm.context, callback(vm, native), 0, int32(arity), lib.EJS_CFUNC_generic, 0)}
}

// callback returns the function f as the engine stores a C function pointer.
func callback[F any](vm *VM, f F) uintptr {
	closure := *(*unsafe.Pointer)(unsafe.Pointer(&f))
	vm.callbacks = append(vm.callbacks, closure)
	return uintptr(closure)
}

// at views C memory, which the Go collector neither moves nor frees.
func at[T any](address uintptr) *T { return (*T)(unsafe.Add(nil, address)) }

// cString copies s to C memory, which the caller frees.
func (vm *VM) cString(s string) uintptr {
	p, err := libc.CString(s)
	if err != nil {
		vm.heap.exhausted()
	}
	return p
}

func (vm *VM) atom(name string) lib.TJSAtom {
	p := vm.cString(name)
	defer libc.Xfree(vm.tls, p)
	return lib.XJS_NewAtomLen(vm.tls, vm.context, p, lib.Tsize_t(len(name)))
}
