//go:build (linux || darwin || windows) && (amd64 || arm64)

package engine

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	lib "modernc.org/libquickjs"
)

// maxExact is 2^53. Past it, a number no longer holds every integer.
const maxExact = 1 << 53

// Decode makes a value of JSON. An integer literal past 2^53 becomes a BigInt.
func (vm *VM) Decode(data []byte) (Value, error) {
	return vm.decode(jsontext.NewDecoder(bytes.NewBuffer(data),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)))
}

func (vm *VM) decode(in *jsontext.Decoder) (Value, error) {
	token, err := in.ReadToken()
	if err != nil {
		return Value{}, err
	}
	switch token.Kind() {
	case '{':
		return vm.decodeObject(in)
	case '[':
		return vm.decodeArray(in)
	case '"':
		return vm.String(token.String()), nil
	case '0':
		return vm.decodeNumber(token)
	case 't':
		return vm.immediate(lib.EJS_TAG_BOOL, 1), nil
	case 'f':
		return vm.immediate(lib.EJS_TAG_BOOL, 0), nil
	}
	return vm.immediate(lib.EJS_TAG_NULL, 0), nil
}

func (vm *VM) decodeObject(in *jsontext.Decoder) (Value, error) {
	object := vm.Object()
	for in.PeekKind() != '}' {
		token, err := in.ReadToken()
		if err != nil {
			return Value{}, err
		}
		name := token.String()
		member, err := vm.decode(in)
		if err != nil {
			return Value{}, err
		}
		object.Define(name, member)
	}
	_, err := in.ReadToken()
	return object, err
}

func (vm *VM) decodeArray(in *jsontext.Decoder) (Value, error) {
	array := Value{vm, lib.XJS_NewArray(vm.tls, vm.context)}
	for i := uint32(0); in.PeekKind() != ']'; i++ {
		element, err := vm.decode(in)
		if err != nil {
			return Value{}, err
		}
		lib.XJS_DefinePropertyValueUint32(vm.tls, vm.context, array.raw, i, element.raw, lib.MJS_PROP_C_W_E)
	}
	_, err := in.ReadToken()
	return array, err
}

func (vm *VM) decodeNumber(token jsontext.Token) (Value, error) {
	f, _ := token.Float() // Out of range it gives an infinity, as JSON.parse does.
	if -maxExact < f && f < maxExact {
		return vm.Number(f), nil
	}
	literal := token.String()
	n, err := strconv.ParseInt(literal, 10, 64)
	if exact := err == nil && (n == maxExact || n == -maxExact); exact || bytes.ContainsAny([]byte(literal), ".eE") {
		return vm.Number(f), nil
	}
	digits := vm.String(literal)
	defer digits.Free()
	return vm.bigInt.Call(digits)
}
