// Package rawjson builds and takes apart JSON text without decoding it, so that
// order, big numbers and even mistakes survive for the validator to judge.
package rawjson

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// WellFormed reports whether data is one JSON value, duplicate keys and invalid UTF-8 aside.
func WellFormed(data []byte) bool { return jsontext.Value(data).IsValid(Tolerant) }

// OrEmptyObject returns data without a byte-order mark, or {} if it is blank or null.
func OrEmptyObject(data []byte) []byte {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if content := bytes.Trim(data, " \t\r\n"); len(content) == 0 || string(content) == "null" {
		return []byte("{}")
	}
	return data
}

// String quotes text. Invalid UTF-8 stays invalid, where replacing it would change data silently.
func String(text string) jsontext.Value {
	quoted, err := jsontext.AppendQuote(make([]byte, 0, len(text)+2), text)
	if err != nil {
		return bytes.ReplaceAll(quoted, []byte(string(utf8.RuneError)), []byte{0xff})
	}
	return quoted
}

// Text returns a JSON string's content, and any other value as it is written.
func Text(value jsontext.Value) string {
	if value.Kind() != '"' {
		return string(value)
	}
	text, _ := jsontext.AppendUnquote(nil, bytes.TrimSpace(value)) // It replaces what it reports.
	return string(text)
}

// Array joins items.
func Array(items ...jsontext.Value) jsontext.Value {
	array := jsontext.Value{'['}
	for i, item := range items {
		if i > 0 {
			array = append(array, ',')
		}
		array = append(array, item...)
	}
	return append(array, ']')
}

// Items splits a well-formed array. Any other value has none.
func Items(array jsontext.Value) []jsontext.Value {
	if array.Kind() != '[' {
		return nil
	}
	return children(array)
}

// A Member is one key of an object with its value.
type Member struct {
	Key   jsontext.Value // Quoted, as it was written.
	Value jsontext.Value
}

// Name is the key's text.
func (m Member) Name() string { return Text(m.Key) }

// An Object is a list of members, in order. A name may repeat.
type Object []Member

// Members splits a well-formed object. Any other value has none.
func Members(object jsontext.Value) Object {
	if object.Kind() != '{' {
		return nil
	}
	parts := children(object)
	members := make(Object, len(parts)/2)
	for i := range members {
		members[i] = Member{parts[2*i], parts[2*i+1]}
	}
	return members
}

// Add appends a member, unless its value is nil.
func (o *Object) Add(name string, value jsontext.Value) {
	if value != nil {
		*o = append(*o, Member{String(name), value})
	}
}

// AddText appends a string member, unless it is empty.
func (o *Object) AddText(name, text string) {
	if text != "" {
		o.Add(name, String(text))
	}
}

// Get returns the first value of that name, or nil.
func (o Object) Get(name string) jsontext.Value {
	for _, member := range o {
		if member.Name() == name {
			return member.Value
		}
	}
	return nil
}

// Delete removes every member of that name.
func (o *Object) Delete(name string) {
	*o = slices.DeleteFunc(*o, func(m Member) bool { return m.Name() == name })
}

// JSON joins the members.
func (o Object) JSON() jsontext.Value {
	size := len("{}")
	for _, member := range o {
		size += len(member.Key) + len(member.Value) + len(":,")
	}
	object := append(make(jsontext.Value, 0, size), '{')
	for i, member := range o {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(append(object, member.Key...), ':'), member.Value...)
	}
	return append(object, '}')
}

// MarshalJSON lets an Object be a field of a struct.
func (o Object) MarshalJSON() ([]byte, error) { return o.JSON(), nil }

// children returns the values directly inside an array or object, as slices of it.
func children(container jsontext.Value) (values []jsontext.Value) {
	s := NewScanner(container)
	defer s.Release()
	_, s.err = s.tokens.ReadToken()
	for s.more() {
		if value := s.Value(); value != nil {
			values = append(values, value)
		}
	}
	return values
}
