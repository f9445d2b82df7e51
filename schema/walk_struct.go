package schema

import (
	"reflect"

	"github.com/ratstack/ratstack/internal/nearest"
)

// A presence is what an object has said of one field so far.
type presence uint8

const (
	absent presence = iota
	givenAsNull
	given
)

func (w *walker) structure(s *Schema, v reflect.Value) {
	base, before := len(w.seen), len(w.problems)
	w.seen = append(w.seen, make([]presence, len(s.fields))...)
	var rest entries
	var m measure
	var whole fingerprint
	likely := 0
	for w.Open(); w.More('}'); w.leave() {
		key, ok := w.key()
		if !ok {
			continue
		}
		switch i := s.fieldIndex(key, likely); {
		case i >= 0:
			likely = i + 1
			if !w.member(s.fields[i], base+i, v) {
				continue
			}
		case s.rest != nil:
			if rest.Schema == nil {
				rest = newEntries(s, fieldAt(v, s.rest))
			}
			w.entry(&rest, key)
		default:
			w.refuse("is not a known field" + nearest.Hint(string(key), s.fieldNames()))
		}
		m.count++
		whole = w.withMember(whole, key)
	}
	for i, f := range s.fields {
		if w.seen[base+i] != given && w.Err() == nil {
			w.missing(f, v)
		}
	}
	w.seen, w.print = w.seen[:base], whole.as('{')
	w.check(s, m)
	if s.checks && v.IsValid() && v.CanInterface() && w.Err() == nil && len(w.problems) == before {
		for _, problem := range v.Addr().Interface().(Checker).Check() {
			w.report(problem)
		}
	}
}

// fieldIndex tries the likely field first, since keys mostly come in the struct's order.
func (s *Schema) fieldIndex(key []byte, likely int) int {
	if likely < len(s.fields) && s.fields[likely].Name == string(key) {
		return likely
	}
	if i, ok := s.byName[string(key)]; ok {
		return i
	}
	return -1
}

func (s *Schema) fieldNames() []string {
	names := make([]string, len(s.fields))
	for i, f := range s.fields {
		names[i] = f.Name
	}
	return names
}

// member reads one field's value, and reports whether it counts as present.
func (w *walker) member(f *Field, slot int, v reflect.Value) bool {
	switch {
	case w.seen[slot] != absent:
		w.seen[slot] = given
		w.refuse(duplicateKey)
		return false
	case w.Peek() == 'n' && !f.Schema.output && !f.Schema.keepsNull():
		w.seen[slot] = givenAsNull
		w.Scalar()
		return false
	}
	w.seen[slot] = given
	w.value(f.Schema, f.in(v))
	return true
}

func (s *Schema) keepsNull() bool { return s.form == formNullable }

func (w *walker) missing(f *Field, v reflect.Value) {
	if f.Required {
		w.enter([]byte(f.Name), 0)
		w.problem("is required")
		w.leave()
	} else if v.IsValid() {
		w.Stop(f.fillDefault(v, w.defaulting))
	}
}
