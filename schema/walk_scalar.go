package schema

import (
	"reflect"

	"github.com/ratstack/ratstack/internal/rawjson"
)

const invalidText = "must be valid UTF-8"

// text reads a string, and reports whether it is usable.
func (w *walker) text() ([]byte, bool) {
	text, valid := w.Text()
	if !valid {
		w.problem(invalidText)
	}
	return text, valid
}

// fromText reads the content of a string or of a key.
func (w *walker) fromText(s *Schema, text []byte, v reflect.Value) {
	switch {
	case s.form == formCustom:
		w.customKey(s, text, v)
	case s.quoted != nil && s.quoted.Match(text):
		w.number(s, text, v)
	case s.quoted != nil:
		w.problem("must be a string that holds " + article(s.numberKind()))
	default:
		before := len(w.problems)
		w.measure.text = text
		w.check(s)
		if s.parse != nil && len(w.problems) == before {
			w.parse(s, text, v)
		} else if s.form == formString && v.IsValid() {
			v.SetString(string(text))
		}
	}
	if w.printing > 0 {
		w.print = printOfText(text)
	}
}

func (w *walker) parse(s *Schema, text []byte, v reflect.Value) {
	if !v.IsValid() {
		v = reflect.New(s.goType).Elem()
	}
	if s.parse(text, v) != nil {
		w.problem(s.expect)
	}
}

func (w *walker) customKey(s *Schema, text []byte, v reflect.Value) {
	w.fromText(s.elem, text, reflect.Value{})
	if v.IsValid() && unmarshal(rawjson.String(string(text)), v.Addr().Interface()) != nil {
		w.problem(s.expect)
	}
}

func (s *Schema) numberKind() Kind {
	if s.form == formFloat {
		return Number
	}
	return Integer
}

func (w *walker) number(s *Schema, literal []byte, v reflect.Value) {
	m := &w.measure
	if err := s.measureNumber(m, literal); err != nil {
		w.problem(err.Error())
		return
	}
	if w.fromFloats && m.integer.abs > maxSafe && !isBigInteger(literal) {
		w.problem("is a Number past 2^53, which may have been rounded; write it as a BigInt, with n after its digits")
		return
	}
	w.check(s)
	if w.printing > 0 {
		w.print = printOf(m.key())
	}
	switch {
	case !v.IsValid():
	case s.form == formInt:
		v.SetInt(m.integer.int64())
	case s.form == formUint:
		v.SetUint(m.integer.abs)
	default:
		v.SetFloat(m.float)
	}
}

func (w *walker) boolean(s *Schema, v reflect.Value) {
	literal := w.Scalar()
	value := string(literal) == "true"
	w.measure.text = literal
	w.check(s)
	if w.printing > 0 {
		w.print = printOf(value)
	}
	if v.IsValid() {
		v.SetBool(value)
	}
}
