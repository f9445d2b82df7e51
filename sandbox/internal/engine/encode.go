//go:build (linux || darwin || windows) && (amd64 || arm64)

package engine

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	lib "modernc.org/libquickjs"
)

// An Encoding says how to write a value as JSON. Unlike JSON.stringify, it never drops or
// changes what JSON cannot hold, and a program cannot redefine it.
type Encoding struct {
	// Root names the value in errors.
	Root string
	// Limit cuts longer output to one byte more than this.
	Limit int
	// Await gives the outcome of a promise. When it is nil, a promise is an error.
	Await func(Value) (Value, error)
	// Lenient describes what JSON cannot hold in place of failing. It is for logs.
	Lenient bool
}

const maxDepth = 2000

var errFull = errors.New("the output is over its limit")

// Encode writes v as JSON.
func (how Encoding) Encode(v Value) ([]byte, error) {
	e := encoder{Encoding: how, vm: v.vm}
	if err := e.value(v); err != nil && !errors.Is(err, errFull) {
		return nil, err
	}
	if len(e.out) > e.Limit {
		return e.out[:e.Limit+1], nil
	}
	return e.out, nil
}

type encoder struct {
	Encoding
	vm      *VM
	out     []byte
	path    []step
	parents []Value
}

// A step leads from an array or an object to one of its members.
type step struct {
	name  string
	index int // -1 in an object.
}

func (e *encoder) value(v Value) error {
	if len(e.out) > e.Limit {
		return errFull
	}
	switch v.raw.Ftag {
	case lib.EJS_TAG_UNDEFINED:
		if e.Lenient {
			return e.write("undefined")
		}
		return e.write("null")
	case lib.EJS_TAG_NULL:
		return e.write("null")
	case lib.EJS_TAG_BOOL:
		return e.write(strconv.FormatBool(int32(v.bits()) != 0))
	case lib.EJS_TAG_INT:
		e.out = strconv.AppendInt(e.out, int64(int32(v.bits())), 10)
	case lib.EJS_TAG_FLOAT64:
		return e.float(v)
	case lib.EJS_TAG_BIG_INT, lib.EJS_TAG_SHORT_BIG_INT:
		return e.write(v.String())
	case lib.EJS_TAG_STRING, lib.EJS_TAG_STRING_ROPE:
		e.quote(v.Prefix(e.Limit))
	case lib.EJS_TAG_OBJECT:
		return e.nested(v)
	default:
		return e.refuse("a symbol", "[Symbol]")
	}
	return nil
}

func (e *encoder) write(text string) error {
	e.out = append(e.out, text...)
	return nil
}

func (e *encoder) quote(text string) {
	e.out, _ = jsontext.AppendQuote(e.out, text) // It fails only for invalid UTF-8.
}

func (e *encoder) float(v Value) error {
	switch f := v.Float(); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return e.refuse(v.String(), v.String())
	case math.Abs(f) > maxExact && !e.Lenient || math.Abs(f) == maxExact && e.Root == "input":
		// Plain digits would pass for an exact integer. A tool must doubt 2^53 too, which is what 2^53+1 rounds to.
		e.out = strconv.AppendFloat(e.out, f, 'e', -1, 64)
	case f == 0:
		return e.write("0") // Even for -0, as in JSON.stringify.
	default:
		e.out = jsontext.AppendFloat(e.out, f, 64)
	}
	return nil
}

func (e *encoder) nested(v Value) error {
	if slices.ContainsFunc(e.parents, v.Is) {
		return e.refuse("a circular reference", "[Circular]")
	}
	if len(e.parents) == maxDepth {
		return e.refuse("nested too deeply", "[...]")
	}
	e.parents = append(e.parents, v)
	err := e.object(v)
	e.parents = e.parents[:len(e.parents)-1]
	return err
}

// owned encodes the outcome of a call into the engine, and frees it.
func (e *encoder) owned(v Value, err error) error {
	if err != nil {
		return err
	}
	defer v.Free()
	return e.value(v)
}

func (e *encoder) array(v Value) error {
	length, err := v.property(e.vm.length)
	if err != nil {
		return err
	}
	e.out = append(e.out, '[')
	for i := 0; float64(i) < length.Float(); i++ {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		e.path = append(e.path, step{index: i})
		if err := e.owned(v.element(i)); err != nil {
			return err
		}
		e.path = e.path[:len(e.path)-1]
	}
	return e.write("]")
}

// record writes the inherited properties that are named, and then v's own enumerable ones.
func (e *encoder) record(v Value, inherited ...string) error {
	vm := e.vm
	if lib.XJS_GetOwnPropertyNames(vm.tls, vm.context, vm.out, vm.out+8, v.raw, lib.MJS_GPN_STRING_MASK|lib.MJS_GPN_ENUM_ONLY) < 0 {
		return vm.thrown()
	}
	table, count := *at[uintptr](vm.out), *at[uint32](vm.out + 8)
	defer lib.XJS_FreePropertyEnum(vm.tls, vm.context, table, count)

	e.out = append(e.out, '{')
	for _, name := range inherited {
		if err := e.member(name, v.Get(name)); err != nil {
			return err
		}
	}
	for _, entry := range unsafe.Slice(at[lib.TJSPropertyEnum](table), count) {
		name := vm.atomName(entry.Fatom)
		if slices.Contains(inherited, name) {
			continue
		}
		value, err := v.property(entry.Fatom)
		if err == nil {
			err = e.member(name, value)
		}
		if err != nil {
			return err
		}
	}
	return e.write("}")
}

// member writes one member of an object, and frees its value. An undefined one is absent.
func (e *encoder) member(name string, value Value) error {
	if value.IsUndefined() && !e.Lenient {
		return nil
	}
	if e.out[len(e.out)-1] != '{' {
		e.out = append(e.out, ',')
	}
	e.quote(name)
	e.out = append(e.out, ':')
	e.path = append(e.path, step{name: name, index: -1})
	err := e.owned(value, nil)
	e.path = e.path[:len(e.path)-1]
	return err
}

func (vm *VM) atomName(atom lib.TJSAtom) string {
	name := Value{vm, lib.XJS_AtomToString(vm.tls, vm.context, atom)}
	defer name.Free()
	return name.String()
}

// refuse reports what JSON cannot hold, or when lenient writes a label for it.
func (e *encoder) refuse(what, label string) error {
	if e.Lenient {
		return e.write(label)
	}
	return fmt.Errorf("%s is %s, which JSON cannot hold", e.place(), what)
}

// place spells the path to the current value as JavaScript would.
func (e *encoder) place() string {
	const maxSteps = 20
	var place strings.Builder
	place.WriteString(e.Root)
	for _, s := range e.path[:min(len(e.path), maxSteps)] {
		switch {
		case s.index >= 0:
			fmt.Fprintf(&place, "[%d]", s.index)
		case IsIdentifier(s.name):
			place.WriteString("." + s.name)
		default:
			fmt.Fprintf(&place, "[%.80q]", s.name)
		}
	}
	if len(e.path) > maxSteps {
		place.WriteString("...")
	}
	return place.String()
}
