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
	var rest *entries
	count := 0
	var whole fingerprint
	next := 0
	for w.Open(); w.More('}'); w.leave() {
		key, i, ok := w.fieldKey(s, next)
		switch {
		case !ok:
		case i >= 0:
			next, ok = i+1, w.member(s.fields[i], base+i, v)
		case s.rest != nil:
			if rest == nil {
				rest = new(newEntries(s, fieldAt(v, s.rest)))
			}
			w.entry(rest, key)
		default:
			w.refuse("is not a known field" + nearest.Hint(string(key), s.fieldNames()))
		}
		if ok {
			count++
			whole = w.withMember(whole, key)
		}
	}
	for i, f := range s.fields {
		if w.seen[base+i] != given && w.Err() == nil {
			w.missing(f, v)
		}
	}
	w.seen, w.print = w.seen[:base], whole.as('{')
	w.measure.count = count
	w.check(s)
	if len(w.problems) == before {
		w.ownCheck(s, v)
	}
}

// ownCheck runs the Check of a value that is otherwise valid.
func (w *walker) ownCheck(s *Schema, v reflect.Value) {
	if s.checks && v.IsValid() && v.CanInterface() && w.Err() == nil {
		for _, problem := range v.Addr().Interface().(Checker).Check() {
			w.report(problem)
		}
	}
}

// fieldKey is key, with the index of its field or -1. It tries the next field first, since keys mostly come in order.
func (w *walker) fieldKey(s *Schema, next int) (key []byte, field int, ok bool) {
	if next < len(s.fields) && w.Take(s.fields[next].key) {
		w.enter(s.fields[next].name, 0)
		return s.fields[next].name, next, true
	}
	key, ok = w.key()
	if i, known := s.byName[string(key)]; known {
		return key, i, ok
	}
	return key, -1, ok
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
		w.enter(f.name, 0)
		w.problem("is required")
		w.leave()
	} else if v.IsValid() {
		w.Stop(f.fillDefault(v, w.defaulting))
	}
}
