// Package rawjson builds and takes apart JSON text without decoding it, so that
// order, big numbers and even mistakes survive for the validator to judge.
package rawjson

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// WellFormed reports whether data is one JSON value, duplicate keys and invalid UTF-8 aside.
func WellFormed(data []byte) bool {
	s := Scan(data, AnyDepth)
	s.Value()
	return s.End()
}

// OrEmptyObject returns data without a byte-order mark, or {} if it is blank or null.
func OrEmptyObject(data []byte) []byte {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if content := bytes.Trim(data, " \t\r\n"); len(content) == 0 || string(content) == "null" {
		return []byte("{}")
	}
	return data
}

// String quotes text, as [AppendQuoted] does.
func String(text string) jsontext.Value {
	quoted, _ := AppendQuoted(nil, text)
	return quoted
}

// Text returns a JSON string's content, and any other value as it is written.
func Text(value jsontext.Value) string {
	if s := Scan(value, 0); s.Peek() == '"' {
		value, _ = s.Text()
	}
	return string(value)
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

// Items splits a well-formed array into slices of it. Any other value has none.
func Items(array jsontext.Value) (items []jsontext.Value) {
	if s := Scan(array, AnyDepth); s.Peek() == '[' {
		for s.Open(); s.More(']'); {
			items = append(items, s.Value())
		}
	}
	return items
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

// Members splits a well-formed object into slices of it. Any other value has none.
func Members(object jsontext.Value) (members Object) {
	if s := Scan(object, AnyDepth); s.Peek() == '{' {
		for s.Open(); s.More('}'); {
			key := s.Value()
			s.colon()
			members = append(members, Member{key, s.Value()})
		}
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
