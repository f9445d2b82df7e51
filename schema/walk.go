package schema

import (
	"errors"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/internal/rawjson"
)

// A walker validates JSON and fills a Go value in one pass over the text.
// Given the zero reflect.Value as a target, it only validates.
type walker struct {
	rawjson.Scanner
	fromFloats bool

	path     []step
	problems Problems
	measure  measure

	seen       []presence // The fields of every open struct, as a stack.
	printing   int        // How many open lists need their items' fingerprints.
	print      fingerprint
	defaulting int // How many defaults are being read, one within another.
}

// A step is one token of a JSON Pointer: a key, or if that is nil an index.
type step struct {
	key   []byte
	index int
}

var (
	walkers   = sync.Pool{New: func() any { return new(walker) }}
	errEnough = errors.New("enough problems")
)

// walk reads the whole text into v. Its error is [Problems] or a [TooDeepError].
func (s *Schema) walk(data []byte, v reflect.Value, options DecodeOptions, defaulting int) error {
	w := walkers.Get().(*walker)
	w.Scanner, w.fromFloats, w.defaulting = rawjson.Scan(data, options.MaxDepth), options.FromFloats, defaulting
	w.value(s, v)
	w.End()
	problems, err := w.problems, w.Err()
	clear(w.path[:cap(w.path)])
	w.Scanner, w.problems, w.measure.text = rawjson.Scanner{}, nil, nil
	walkers.Put(w)

	if syntax, ok := errors.AsType[rawjson.SyntaxError](err); ok {
		return Problems{{Message: "is not valid JSON: " + malformation(data, syntax.Offset)}}
	}
	switch {
	case errors.Is(err, rawjson.ErrTooDeep):
		return TooDeepError{options.MaxDepth}
	case problems != nil:
		return problems
	}
	return err
}

func (w *walker) value(s *Schema, v reflect.Value) {
	next := w.Peek()
	switch {
	case s.wraps():
		w.wrapped(s, v, next == 'n')
	case s.form == formAny:
		if value := w.anything(v.IsValid()); value != nil {
			v.Set(reflect.ValueOf(value))
		}
	case next == '"' && (s.form == formString || s.form == formText || s.quoted != nil):
		if text, ok := w.text(); ok {
			w.fromText(s, text, v)
		}
	case next == '0' && s.isNumber() && s.quoted == nil:
		if literal := w.Scalar(); literal != nil {
			w.number(s, literal, v)
		}
	case (next == 't' || next == 'f') && s.form == formBool:
		w.boolean(s, v)
	case next == '[' && s.form == formList:
		w.list(s, v)
	case next == '{' && s.form == formStruct:
		w.structure(s, v)
	case next == '{' && s.form == formMap:
		w.dictionary(s, v)
	default:
		w.mismatch(s, next)
	}
}

func (w *walker) wrapped(s *Schema, v reflect.Value, null bool) {
	if s.form == formCustom {
		w.custom(s, v)
		return
	}
	if s.form == formNullable && v.IsValid() {
		v.Field(nullablePresent).SetBool(true)
		v.Field(nullableNull).SetBool(null)
		v = v.Field(nullableValue)
	} else if v.IsValid() && !null {
		v.Set(reflect.New(s.goType.Elem()))
		v = v.Elem()
	}
	if null {
		w.anything(false)
		return
	}
	w.value(s.elem, v)
}

// custom checks a value against the type's published shape, and then lets the type read it.
func (w *walker) custom(s *Schema, v reflect.Value) {
	start, before := w.Offset(), len(w.problems)
	w.value(s.elem, reflect.Value{})
	if w.Err() != nil || len(w.problems) > before || !v.IsValid() {
		return
	}
	if unmarshal(w.Since(start), v.Addr().Interface()) != nil {
		w.problem(s.expect)
		return
	}
	w.ownCheck(s, v)
}

func (w *walker) mismatch(s *Schema, next jsontext.Kind) {
	kind := s.Kind()
	message := "must be " + article(kind)
	if next == '"' && (kind == Object || kind == Array) {
		if text, _ := w.Text(); jsontext.Value(text).Kind() == '{' || jsontext.Value(text).Kind() == '[' {
			message += ", not JSON text inside a string"
		}
	} else {
		w.Value()
	}
	switch {
	case s.form == formText && s.expect != "":
		message = s.expect + ", as a string"
	case next == 'n':
		message += ", not null"
	}
	w.problem(message)
}

// check holds the value just measured to its constraints.
func (w *walker) check(s *Schema) {
	for i := range s.constraints {
		if c := &s.constraints[i]; c.holds != nil && !c.holds(&w.measure) {
			w.problem(c.message)
		}
	}
}

func (w *walker) enter(key []byte, index int) { w.path = append(w.path, step{key, index}) }
func (w *walker) leave()                      { w.path = w.path[:len(w.path)-1] }

func (w *walker) problem(message string) { w.report(Problem{Message: message}) }

// report records a problem whose path is relative to the current value.
func (w *walker) report(p Problem) {
	if w.Err() != nil {
		return
	}
	p.Path = w.pointer() + p.Path
	if w.problems = append(w.problems, p); len(w.problems) == MaxProblems {
		w.Stop(errEnough)
	}
}

func (w *walker) pointer() string {
	// Each problem repeats the keys above it, so long ones would multiply.
	const longPointer, keyInLongPointer = 4 << 10, 20
	longestKey := 200
	var pointer strings.Builder
	for _, step := range w.path {
		if pointer.Len() > longPointer {
			longestKey = keyInLongPointer
		}
		token := string(step.key[:min(len(step.key), longestKey)])
		if step.key == nil {
			token = strconv.Itoa(step.index)
		} else if len(step.key) > longestKey {
			token += "…"
		}
		pointer.WriteString(string(jsontext.Pointer("").AppendToken(token))) // It replaces invalid UTF-8.
	}
	return pointer.String()
}
