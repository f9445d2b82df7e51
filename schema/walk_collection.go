package schema

import "reflect"

const duplicateKey = "is given more than once"

func (w *walker) list(s *Schema, v reflect.Value) {
	var prints map[fingerprint]bool
	if s.unique {
		prints = map[fingerprint]bool{}
		w.printing++
	}
	count, repeats := 0, false
	var whole fingerprint
	for w.Open(); w.More(']'); count++ {
		before := len(w.problems)
		w.enter(nil, count)
		w.value(s.elem, s.itemAt(v, count))
		w.leave()
		if s.unique && len(w.problems) == before {
			repeats = repeats || prints[w.print]
			prints[w.print] = true
		}
		whole = w.withItem(whole)
	}
	if s.unique {
		w.printing--
	}
	if count == 0 && v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(s.goType, 0, 0)) // Not nil, so that a handler can tell [] from absent.
	}
	w.print = whole.as('[')
	w.measure.count, w.measure.repeats = count, repeats
	w.check(s)
}

// itemAt makes room for an item. A list that is already too long takes no more memory.
func (s *Schema) itemAt(list reflect.Value, i int) reflect.Value {
	if !list.IsValid() || s.maxItems > 0 && i >= s.maxItems || list.Kind() == reflect.Array && i >= list.Len() {
		return reflect.Value{}
	}
	if list.Kind() == reflect.Slice {
		if i == list.Cap() {
			list.Grow(max(4, min(3*i, 48), i)) // Short lists grow faster, since each step is an allocation.
		}
		list.SetLen(i + 1)
	}
	return list.Index(i)
}

// key reads an object's next key and enters it. If the key is unusable, its value is skipped.
func (w *walker) key() (key []byte, ok bool) {
	key, ok = w.Key()
	w.enter(key, 0)
	if !ok {
		w.refuse(invalidText)
	}
	return key, ok
}

// refuse reports the current key, and skips its value.
func (w *walker) refuse(message string) {
	w.Value()
	w.problem(message)
}

func (w *walker) dictionary(s *Schema, v reflect.Value) {
	entries := newEntries(s, v)
	count := 0
	var whole fingerprint
	for w.Open(); w.More('}'); count++ {
		if key, ok := w.key(); ok {
			w.entry(&entries, key)
			whole = w.withMember(whole, key)
		}
		w.leave()
	}
	w.print = whole.as('{')
	w.measure.count = count
	w.check(s)
}

// entries is a map being read, with scratch values that every entry reuses.
type entries struct {
	*Schema
	into, keyValue, elemValue reflect.Value
	names                     map[string]bool // Stands in for the map when only validating.
}

func newEntries(s *Schema, into reflect.Value) entries {
	if !into.IsValid() {
		return entries{Schema: s, names: map[string]bool{}}
	}
	t := into.Type()
	into.Set(reflect.MakeMap(t))
	return entries{Schema: s, into: into, keyValue: reflect.New(t.Key()).Elem(), elemValue: reflect.New(t.Elem()).Elem()}
}

func (w *walker) entry(e *entries, key []byte) {
	before := len(w.problems)
	w.fromText(e.key, key, e.keyValue)
	for i := before; i < len(w.problems); i++ {
		w.problems[i].Message = "has a key that " + w.problems[i].Message
	}
	usable := len(w.problems) == before
	w.value(e.elem, e.elemValue)
	repeated := false
	if e.into.IsValid() {
		// Two spellings can parse to one key, so the map decides what is a duplicate.
		if size := e.into.Len(); usable {
			e.into.SetMapIndex(e.keyValue, e.elemValue)
			repeated = e.into.Len() == size
		}
		e.keyValue.SetZero()
		e.elemValue.SetZero()
	} else if !e.output {
		repeated, e.names[string(key)] = e.names[string(key)], true
	}
	if repeated {
		w.problem(duplicateKey)
	}
}
