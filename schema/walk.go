package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/internal/rawjson"
)

// A walker validates JSON and fills a Go value in one pass over the tokens.
// Given the zero reflect.Value as a target, it only validates.
type walker struct {
	data     []byte
	source   bytes.Buffer
	tokens   jsontext.Decoder
	maxDepth int

	path     []step
	problems Problems
	err      error // Ends the walk.

	seen       []presence // The fields of every open struct, as a stack.
	printing   int        // How many open lists need their items' fingerprints.
	print      fingerprint
	bareFloats []int // Where output floats end that look like big integers.
	defaulting int   // How many defaults are being read, one within another.
}

// A step is one token of a JSON Pointer: a key, or if that is nil an index.
type step struct {
	key   []byte
	index int
}

var (
	walkers = sync.Pool{New: func() any { return new(walker) }}

	errEnough   = errors.New("enough problems")
	errTrailing = errors.New("more follows the value")
)

func newWalker(data []byte, maxDepth int) *walker {
	w := walkers.Get().(*walker)
	w.data, w.source, w.maxDepth = data, *bytes.NewBuffer(data), maxDepth
	w.tokens.Reset(&w.source, rawjson.Tolerant) // The walk finds those mistakes itself, so that it can report the rest too.
	return w
}

func (w *walker) release() {
	clear(w.path[:cap(w.path)])
	w.data, w.source, w.problems, w.err, w.bareFloats, w.defaulting = nil, bytes.Buffer{}, nil, nil, nil, 0
	w.tokens.Reset(&w.source)
	walkers.Put(w)
}

// run walks the whole text. Its error is [Problems] or a [TooDeepError].
func (w *walker) run(s *Schema, v reflect.Value) error {
	w.value(s, v)
	if w.err == nil && len(bytes.TrimLeft(w.data[w.tokens.InputOffset():], whitespace)) > 0 {
		w.err = errTrailing
	}
	switch {
	case w.err == nil && w.problems == nil:
		return nil
	case w.err == nil || errors.Is(w.err, errEnough):
		return w.problems
	case errors.As(w.err, new(TooDeepError)):
		return w.err
	}
	return Problems{{Message: "is not valid JSON: " + w.malformation()}}
}

const whitespace = " \t\r\n"

// malformation says where the text stops being JSON. The library's own message may quote it.
func (w *walker) malformation() string {
	offset := w.tokens.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](w.err); ok {
		offset = syntax.ByteOffset
	}
	switch {
	case errors.Is(w.err, io.ErrUnexpectedEOF) || errors.Is(w.err, io.EOF):
		return "it ends too soon"
	case errors.Is(w.err, errTrailing):
		return errTrailing.Error()
	case bytes.HasPrefix(w.data, []byte("\xff\xfe")) || bytes.HasPrefix(w.data, []byte("\xfe\xff")):
		return "it is UTF-16, and must be UTF-8"
	}
	before := w.data[:offset]
	line := bytes.Count(before, []byte("\n")) + 1
	return fmt.Sprintf("see line %d, column %d", line, len(before)-bytes.LastIndexByte(before, '\n'))
}

func (w *walker) value(s *Schema, v reflect.Value) {
	next := w.tokens.PeekKind()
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
		if literal := w.literal(); literal != nil {
			w.number(s, literal, nil, v)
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
	start, before := w.tokens.InputOffset(), len(w.problems)
	w.value(s.elem, reflect.Value{})
	if w.err != nil || len(w.problems) > before || !v.IsValid() {
		return
	}
	raw := bytes.TrimLeft(w.data[start:w.tokens.InputOffset()], whitespace+",:")
	if unmarshal(raw, v.Addr().Interface()) != nil {
		w.problem(s.expect)
	}
}

func (w *walker) mismatch(s *Schema, next jsontext.Kind) {
	kind := s.Kind()
	message := "must be " + article(kind)
	if next == '"' && (kind == Object || kind == Array) {
		if text := jsontext.Value(unquote(w.literal())); text.Kind() == '{' || text.Kind() == '[' {
			message += ", not JSON text inside a string"
		}
	} else {
		w.skip()
	}
	switch {
	case s.form == formText && s.expect != "":
		message = s.expect + ", as a string"
	case next == 'n':
		message += ", not null"
	}
	w.problem(message)
}

// literal reads a scalar as it is written. It is nil once the walk has ended.
func (w *walker) literal() []byte {
	literal, err := w.tokens.ReadValue()
	w.stop(err)
	return literal
}

// bracket reads the start or end of a list or object, and reports whether the walk goes on.
func (w *walker) bracket() bool {
	if w.err == nil {
		_, err := w.tokens.ReadToken()
		w.stop(err)
	}
	if w.tokens.StackDepth() > w.maxDepth {
		w.stop(TooDeepError{w.maxDepth})
	}
	return w.err == nil
}

// more reports whether the open list or object has another entry, and closes it if not.
func (w *walker) more() bool {
	if next := w.tokens.PeekKind(); w.err == nil && next != ']' && next != '}' && next != 0 {
		return true
	}
	w.bracket()
	return false
}

// skip passes over a value that is already reported, minding only its depth.
func (w *walker) skip() {
	depth := w.tokens.StackDepth()
	for more := true; more; {
		more = w.bracket() && w.tokens.StackDepth() > depth
	}
}

func (w *walker) stop(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *walker) check(s *Schema, m measure) {
	for i := range s.constraints {
		if c := &s.constraints[i]; c.holds != nil && !c.holds(m) {
			w.problem(c.message)
		}
	}
}

func (w *walker) enter(key []byte, index int) { w.path = append(w.path, step{key, index}) }
func (w *walker) leave()                      { w.path = w.path[:len(w.path)-1] }

func (w *walker) problem(message string) { w.report(Problem{Message: message}) }

// report records a problem whose path is relative to the current value.
func (w *walker) report(p Problem) {
	if w.err != nil {
		return
	}
	p.Path = w.pointer() + p.Path
	if w.problems = append(w.problems, p); len(w.problems) == MaxProblems {
		w.err = errEnough
	}
}

func (w *walker) pointer() string {
	const longestKey = 200 // Each problem repeats the keys above it, so a huge one would multiply.
	var pointer strings.Builder
	for _, step := range w.path {
		token := strconv.Itoa(step.index)
		if len(step.key) > longestKey {
			token = string(step.key[:longestKey]) + "…"
		} else if step.key != nil {
			token = string(step.key)
		}
		pointer.WriteString(string(jsontext.Pointer("").AppendToken(strings.ToValidUTF8(token, "\ufffd"))))
	}
	return pointer.String()
}
