//go:build (linux || darwin || windows) && (amd64 || arm64)

package engine

import (
	"fmt"
	"strings"
	"unicode"

	lib "modernc.org/libquickjs"
)

// object writes each class of object in the form that its author would expect.
func (e *encoder) object(v Value) error {
	class := v.class()
	switch {
	case class == lib.EJS_CLASS_ARRAY:
		return e.array(v)
	case v.IsFunction():
		return e.refuse("a function", "[Function]")
	case class == lib.EJS_CLASS_PROMISE:
		return e.promise(v)
	}
	toJSON, err := v.property(e.vm.toJSON)
	if err != nil {
		return err
	}
	defer toJSON.Free()
	if toJSON.IsFunction() && !e.vm.pollutes(toJSON) {
		return e.converted(v, toJSON)
	}
	return e.byClass(v)
}

func (e *encoder) byClass(v Value) error {
	switch class := v.class(); {
	case class == lib.EJS_CLASS_OBJECT, class == lib.EJS_CLASS_MODULE_NS, class == lib.EJS_CLASS_GLOBAL_OBJECT:
		return e.record(v)
	case class == lib.EJS_CLASS_PROXY:
		return e.proxy(v)
	case class == lib.EJS_CLASS_ERROR:
		return e.record(v, "name", "message")
	case class == lib.EJS_CLASS_MAP:
		return e.entries(v)
	case class == lib.EJS_CLASS_RAWJSON:
		return e.write(v.Get("rawJSON").String())
	case isBox(class):
		return e.owned(e.vm.unbox.Call(v))
	case isSequence(class) && !e.Lenient, class == lib.EJS_CLASS_SET: // A log must not use up an iterator.
		return e.owned(e.vm.spread.Call(v))
	case isArrayLike(class):
		return e.array(v)
	case class == lib.EJS_CLASS_REGEXP:
		return e.refuse("a regular expression", v.String())
	}
	return e.refuse(v.String(), v.String())
}

func isBox(class lib.TJSClassID) bool {
	return class >= lib.EJS_CLASS_NUMBER && class <= lib.EJS_CLASS_SYMBOL || class == lib.EJS_CLASS_BIG_INT
}

func isSequence(class lib.TJSClassID) bool {
	return class >= lib.EJS_CLASS_ITERATOR && class <= lib.EJS_CLASS_GENERATOR
}

func isArrayLike(class lib.TJSClassID) bool {
	return class >= lib.EJS_CLASS_UINT8C_ARRAY && class <= lib.EJS_CLASS_FLOAT64_ARRAY ||
		class == lib.EJS_CLASS_ARGUMENTS || class == lib.EJS_CLASS_MAPPED_ARGUMENTS
}

// pollutes reports whether toJSON was planted on every object.
func (vm *VM) pollutes(toJSON Value) bool {
	planted, _ := vm.objectPrototype.property(vm.toJSON)
	defer planted.Free()
	return toJSON.Is(planted)
}

func (e *encoder) converted(v, toJSON Value) error {
	form, err := toJSON.callOn(v)
	if err != nil {
		return err
	}
	defer form.Free()
	switch {
	case v.class() == lib.EJS_CLASS_DATE && form.raw.Ftag == lib.EJS_TAG_NULL:
		return e.refuse("an invalid Date", "Invalid Date")
	case form.Is(v):
		return e.byClass(v)
	}
	return e.value(form)
}

func (e *encoder) promise(v Value) error {
	switch {
	case e.Await != nil:
		return e.owned(e.Await(v))
	case e.Lenient:
		return e.write("[Promise]")
	}
	return fmt.Errorf("%s is a promise: await it first", e.place())
}

func (e *encoder) proxy(v Value) error {
	switch isArray := lib.XJS_IsArray(e.vm.tls, e.vm.context, v.raw); {
	case isArray < 0:
		return e.vm.thrown()
	case isArray > 0:
		return e.array(v)
	}
	return e.record(v)
}

// entries writes a Map as an object, if its keys make distinct names.
func (e *encoder) entries(v Value) error {
	pairs, err := e.vm.spread.Call(v)
	if err != nil {
		return err
	}
	defer pairs.Free()
	names, ok := keyNames(pairs)
	switch {
	case !ok && e.Lenient:
		return e.array(pairs)
	case !ok:
		return e.refuse("a Map whose keys are not distinct strings or numbers", "")
	}
	e.out = append(e.out, '{')
	for i, name := range names {
		if err := e.member(name, pairs.cell(i, 1)); err != nil {
			return err
		}
	}
	return e.write("}")
}

func keyNames(pairs Value) (names []string, ok bool) {
	seen := map[string]bool{}
	for i := range int(pairs.Get("length").Float()) {
		key := pairs.cell(i, 0)
		if key.isObject() || key.raw.Ftag == lib.EJS_TAG_SYMBOL {
			key.Free()
			return nil, false
		}
		name := key.String()
		key.Free()
		if seen[name] {
			return nil, false
		}
		names, seen[name] = append(names, name), true
	}
	return names, true
}

// cell returns v[row][column] of an array of arrays.
func (v Value) cell(row, column int) Value {
	pair, _ := v.element(row)
	defer pair.Free()
	cell, _ := pair.element(column)
	return cell
}

// IsIdentifier reports whether name can follow a dot.
func IsIdentifier(name string) bool {
	return name != "" && !unicode.IsDigit(rune(name[0])) &&
		!strings.ContainsFunc(name, func(r rune) bool { return !InIdentifier(r) })
}

// InIdentifier reports whether r can be part of an identifier.
func InIdentifier(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}
