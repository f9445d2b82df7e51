package schema

import (
	"bytes"
	"reflect"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const invalidText = "must be valid UTF-8"

// text reads a string, and reports whether it is usable.
func (w *walker) text() ([]byte, bool) {
	text, valid := unquoteChecked(w.literal())
	if !valid {
		w.problem(invalidText)
	}
	return text, valid
}

// unquoteChecked returns a string's content, in place unless it has escapes. It is never nil.
func unquoteChecked(literal []byte) (text []byte, valid bool) {
	if len(literal) < len(`""`) {
		return []byte{}, false
	}
	if text = literal[1 : len(literal)-1]; bytes.IndexByte(text, '\\') < 0 {
		return text, utf8.Valid(text)
	}
	text, err := jsontext.AppendUnquote(make([]byte, 0, len(text)), literal)
	return text, err == nil
}

func unquote(literal []byte) []byte {
	text, _ := unquoteChecked(literal)
	return text
}

// fromText reads the content of a string or of a key.
func (w *walker) fromText(s *Schema, text []byte, v reflect.Value) {
	switch {
	case s.form == formCustom:
		w.customKey(s, text, v)
	case s.quoted != nil && s.quoted.Match(text):
		w.number(s, text, text, v)
	case s.quoted != nil:
		w.problem("must be a string that holds " + article(s.numberKind()))
	default:
		before := len(w.problems)
		w.check(s, measure{text: text})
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
	quoted, _ := jsontext.AppendQuote(nil, text) // The walk has checked its UTF-8.
	if v.IsValid() && unmarshal(quoted, v.Addr().Interface()) != nil {
		w.problem(s.expect)
	}
}

func (s *Schema) numberKind() Kind {
	if s.form == formFloat {
		return Number
	}
	return Integer
}

// number reads a literal. Text is the same bytes if they came from a string, and otherwise nil.
func (w *walker) number(s *Schema, literal, text []byte, v reflect.Value) {
	if s.output && s.form == formFloat && text == nil && isBigInteger(literal) {
		w.bareFloats = append(w.bareFloats, int(w.tokens.InputOffset()))
	}
	m, err := s.measureNumber(literal)
	if err != nil {
		w.problem(err.Error())
		return
	}
	m.text = text
	w.check(s, m)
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
	literal := w.literal()
	value := string(literal) == "true"
	w.check(s, measure{text: literal})
	if w.printing > 0 {
		w.print = printOf(value)
	}
	if v.IsValid() {
		v.SetBool(value)
	}
}
