package schema

import (
	"bytes"
	"encoding"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/internal/rawjson"
)

// A writer writes what the library would, and checks an output's constraints in the same pass.
// It leaves to the library the types that write themselves, and those of no fixed kind.
type writer struct {
	data         []byte
	depth        int
	measure      measure
	withinUnique bool
}

var writers = sync.Pool{New: func() any { return new(writer) }}

// encode writes v, which must be addressable.
func (s *Schema) encode(v reflect.Value) (data []byte, err error) {
	w := writers.Get().(*writer)
	w.data, w.depth, w.withinUnique = w.data[:0], 0, false
	if err = w.value(s, v); err == nil {
		data = bytes.Clone(w.data)
	}
	writers.Put(w)
	return data, err
}

func (w *writer) value(s *Schema, v reflect.Value) error {
	switch s.form {
	case formBool:
		start := len(w.data)
		w.data = strconv.AppendBool(w.data, v.Bool())
		w.measure.text = w.data[start:]
		return w.check(s)
	case formInt, formUint, formFloat:
		return w.number(s, v)
	case formString:
		return writeText(w, s, v.String())
	case formText:
		return w.text(s, v)
	case formList, formMap, formStruct:
		return w.nested(s, v)
	case formPointer:
		if !v.IsNil() {
			return w.value(s.elem, v.Elem())
		}
	case formNullable:
		if v.Field(nullablePresent).Bool() && !v.Field(nullableNull).Bool() {
			return w.value(s.elem, v.Field(nullableValue))
		}
	default:
		return w.throughLibrary(s, v)
	}
	w.data = append(w.data, "null"...)
	return nil
}

// check holds an output, just measured, to its constraints. An input is for the server to judge, which reports all its problems.
func (w *writer) check(s *Schema) error {
	for i := range s.constraints {
		if c := &s.constraints[i]; s.output && c.holds != nil && !c.holds(&w.measure) {
			return Problems{{Message: c.message}}
		}
	}
	return nil
}

func (w *writer) throughLibrary(s *Schema, v reflect.Value) error {
	written, err := marshal(v.Addr().Interface())
	if w.data = append(w.data, written...); err != nil || !s.output || s.Kind() == Any {
		return err
	}
	return s.read(written, reflect.Value{}, 0)
}

func (w *writer) number(s *Schema, v reflect.Value) error {
	if s.quoted != nil {
		w.data = append(w.data, '"')
	}
	m, start := &w.measure, len(w.data)
	m.integer, m.float = integer{}, 0
	switch s.form {
	case formInt:
		w.data, m.integer = strconv.AppendInt(w.data, v.Int(), 10), integerOf(v.Int())
	case formUint:
		w.data, m.integer.abs = strconv.AppendUint(w.data, v.Uint(), 10), v.Uint()
	default:
		if m.float = v.Float(); math.IsNaN(m.float) || math.IsInf(m.float, 0) {
			return Problems{{Message: "must be a finite number"}}
		}
		w.data = jsontext.AppendFloat(w.data, m.float, s.goType.Bits())
		if s.quoted == nil && isBigInteger(w.data[start:]) {
			w.data = append(w.data, ".0"...)
		}
	}
	if s.quoted != nil {
		m.text, w.data = w.data[start:], append(w.data, '"')
	}
	return w.check(s)
}

func writeText[Text string | []byte](w *writer, s *Schema, text Text) error {
	start := len(w.data)
	var valid bool
	if w.data, valid = rawjson.AppendQuoted(w.data, text); !valid {
		return Problems{{Message: invalidText}}
	}
	if s.constraints == nil {
		return nil
	}
	if w.measure.text = w.data[start+1 : len(w.data)-1]; len(w.measure.text) != len(text) { // Only escapes call for a copy.
		w.measure.text = []byte(text)
	}
	return w.check(s)
}

func (w *writer) text(s *Schema, v reflect.Value) (err error) {
	var text []byte
	switch value := v.Addr().Interface().(type) {
	case *time.Duration:
		return writeText(w, s, value.String())
	case encoding.TextAppender:
		text, err = value.AppendText(nil)
	case encoding.TextMarshaler:
		text, err = value.MarshalText()
	default:
		return w.throughLibrary(s, v)
	}
	if err != nil {
		return err
	}
	return writeText(w, s, text)
}

func (w *writer) nested(s *Schema, v reflect.Value) (err error) {
	const deepest = 10_000 // As in the library. A cycle ends here.
	if w.depth++; w.depth > deepest {
		return TooDeepError{deepest}
	}
	start, rereads := len(w.data), s.unique && s.output && !w.withinUnique // One reading covers the lists inside, too.
	w.withinUnique = w.withinUnique || rereads
	if s.form == formList {
		w.measure.count, err = v.Len(), w.list(s, v)
	} else {
		w.data = append(w.data, '{')
		w.measure.count, err = w.members(s, v)
		w.close('}')
	}
	switch w.depth, w.withinUnique = w.depth-1, w.withinUnique && !rereads; {
	case err != nil:
		return err
	case rereads:
		return s.read(w.data[start:], reflect.Value{}, 0)
	}
	return w.check(s)
}

// close ends a list or object, in place of the comma that follows each of its entries.
func (w *writer) close(bracket byte) {
	if last := &w.data[len(w.data)-1]; *last == ',' {
		*last = bracket
	} else {
		w.data = append(w.data, bracket)
	}
}

func (w *writer) list(s *Schema, v reflect.Value) error {
	w.data = append(w.data, '[')
	for i := range v.Len() {
		if err := w.value(s.elem, v.Index(i)); err != nil {
			return under(strconv.Itoa(i), err)
		}
		w.data = append(w.data, ',')
	}
	w.close(']')
	return nil
}

func (w *writer) members(s *Schema, v reflect.Value) (count int, err error) {
	if s.form == formMap {
		return v.Len(), w.entries(s, v)
	}
	for _, f := range s.fields {
		value, reachable := v.Field(f.index[0]), true
		if len(f.index) > 1 {
			value, reachable = existingField(v, f.index)
		}
		if !reachable || f.omitsZero != nil && f.omitsZero(value) {
			continue
		}
		start := len(w.data)
		w.data = append(w.data, f.key...)
		if err := w.value(f.Schema, value); f.omits(value, w.data[start+len(f.key):]) && (err == nil || isOwnProblem(err)) {
			w.data = w.data[:start] // What is left out cannot break a constraint.
		} else if err != nil {
			return 0, under(f.Name, err)
		} else {
			w.data, count = append(w.data, ','), count+1
		}
	}
	if s.rest == nil {
		return count, nil
	}
	if rest, reachable := existingField(v, s.rest); reachable {
		return count + rest.Len(), w.entries(s, rest)
	}
	return count, nil
}

// entries writes a map's members sorted by name, so that every surface gives the same bytes.
func (w *writer) entries(s *Schema, m reflect.Value) error {
	type entry struct {
		name, key string
		index     int
	}
	entries := make([]entry, 0, m.Len())
	key, values := reflect.New(m.Type().Key()).Elem(), reflect.MakeSlice(reflect.SliceOf(m.Type().Elem()), m.Len(), m.Len())
	for iter, start := m.MapRange(), len(w.data); iter.Next(); w.data = w.data[:start] {
		key.SetIterKey(iter)
		values.Index(len(entries)).SetIterValue(iter)
		if err := w.value(s.key, key); err != nil {
			return under("(a key)", err)
		}
		e := entry{key: string(w.data[start:]), index: len(entries)}
		if e.name = strings.Trim(e.key, `"`); strings.Contains(e.name, `\`) {
			e.name = rawjson.Text(w.data[start:])
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	for i, e := range entries {
		if _, isField := s.byName[e.name]; isField || i > 0 && e.name == entries[i-1].name {
			return under(e.name, Problems{{Message: duplicateKey}})
		}
		w.data = append(append(w.data, e.key...), ':')
		if err := w.value(s.elem, values.Index(e.index)); err != nil {
			return under(e.name, err)
		}
		w.data = append(w.data, ',')
	}
	return nil
}

// isOwnProblem reports whether err is about the value as a whole, and not about a part that failed to be written.
func isOwnProblem(err error) bool {
	problems, ok := errors.AsType[Problems](err)
	return ok && problems[0].Path == ""
}

// under moves a problem's path down one step, as the error travels up.
func under(token string, err error) error {
	if problems, ok := errors.AsType[Problems](err); ok {
		for i := range problems {
			problems[i].Path = string(jsontext.Pointer("").AppendToken(token)) + problems[i].Path
		}
	}
	return err
}
