package rawjson

import (
	"bytes"
	"errors"
	"math"

	"github.com/go-json-experiment/json/jsontext"
)

// A Scanner reads JSON text in place, leaving duplicate keys and invalid UTF-8 to its caller.
// After an error it reads nothing more, so its caller need check only at the end.
//
// The library's decoder does the same job, but its cost for each token was the largest
// part of a call's. FuzzScanner holds the two to the same answers.
type Scanner struct {
	data     []byte
	offset   int
	depth    int
	maxDepth int
	fresh    bool // Nothing has been read since the last opening bracket.
	err      error
}

// ErrTooDeep is a scanner's error for text that nests past its limit.
var ErrTooDeep = errors.New("too deep")

// A SyntaxError is where the text stops being JSON.
type SyntaxError struct{ Offset int }

func (SyntaxError) Error() string { return "not valid JSON" }

// AnyDepth is the limit of a scanner that has none.
const AnyDepth = math.MaxInt

// Scan returns a scanner at the start of data.
func Scan(data []byte, maxDepth int) Scanner { return Scanner{data: data, maxDepth: maxDepth} }

// Err is the first error.
func (s *Scanner) Err() error { return s.err }

// Stop ends the scan with err, unless that is nil or it has already ended.
func (s *Scanner) Stop(err error) {
	if s.err == nil && err != nil {
		s.err, s.offset = err, len(s.data)
	}
}

func (s *Scanner) fail(offset int) { s.Stop(SyntaxError{min(offset, len(s.data))}) }

// End reports whether the scan went well, and fails it if anything but white space is left.
func (s *Scanner) End() bool {
	if s.Peek(); s.offset < len(s.data) {
		s.fail(s.offset)
	}
	return s.err == nil
}

var kinds = [256]jsontext.Kind{
	' ': ' ', '\t': ' ', '\r': ' ', '\n': ' ', '"': '"', '{': '{', '[': '[', 't': 't', 'f': 'f', 'n': 'n',
	'-': '0', '0': '0', '1': '0', '2': '0', '3': '0', '4': '0', '5': '0', '6': '0', '7': '0', '8': '0', '9': '0',
}

// Peek passes white space and returns the next value's kind, or 0 if none starts there.
func (s *Scanner) Peek() jsontext.Kind {
	for _, b := range s.data[s.offset:] {
		if kind := kinds[b]; kind != ' ' {
			return kind
		}
		s.offset++
	}
	return 0
}

// Offset is how far the scan has come.
func (s *Scanner) Offset() int { return s.offset }

// Since returns the text from an earlier offset up to here.
func (s *Scanner) Since(offset int) []byte { return s.data[offset:s.offset:s.offset] }

// Open reads the bracket that Peek has found.
func (s *Scanner) Open() {
	s.offset, s.depth, s.fresh = s.offset+1, s.depth+1, true
	if s.depth > s.maxDepth {
		s.Stop(ErrTooDeep)
	}
}

// More reports whether the open list or object has another entry, and otherwise reads its closing bracket.
func (s *Scanner) More(closer byte) bool {
	fresh := s.fresh
	s.fresh = false
	s.Peek()
	switch {
	case !fresh && s.accept(','):
		return true
	case s.accept(closer):
		s.depth--
		return false
	case fresh && s.err == nil:
		return true
	}
	s.fail(s.offset)
	return false
}

// take reads the next byte but white space, if it is this one.
func (s *Scanner) take(b byte) bool {
	s.Peek()
	return s.accept(b)
}

// Key reads an object's next key, as Text does, and the colon after it.
func (s *Scanner) Key() (text []byte, valid bool) {
	text, valid = s.Text()
	s.colon()
	return text, valid
}

// Take reads text if it comes next, exactly so. It spares a caller that can guess a key the work of Key.
func (s *Scanner) Take(text []byte) bool {
	if s.Peek(); !bytes.HasPrefix(s.data[s.offset:], text) {
		return false
	}
	s.offset += len(text)
	return true
}

func (s *Scanner) colon() {
	if !s.take(':') {
		s.fail(s.offset)
	}
}

// Scalar reads a number, true, false or null, as it is written. It is nil after an error.
func (s *Scanner) Scalar() []byte {
	kind := s.Peek()
	start := s.offset
	switch kind {
	case '0':
		s.number()
	case 't':
		s.word("true")
	case 'f':
		s.word("false")
	default:
		s.word("null")
	}
	if s.err != nil {
		return nil
	}
	return s.Since(start)
}

func (s *Scanner) word(word string) {
	for i := range len(word) {
		if !s.accept(word[i]) {
			s.fail(s.offset)
		}
	}
}

func (s *Scanner) number() {
	if s.accept('-'); !s.accept('0') {
		s.digits()
	}
	if s.accept('.') {
		s.digits()
	}
	if s.accept('e') || s.accept('E') {
		_ = s.accept('+') || s.accept('-')
		s.digits()
	}
}

func (s *Scanner) accept(b byte) bool {
	if s.offset < len(s.data) && s.data[s.offset] == b {
		s.offset++
		return true
	}
	return false
}

func (s *Scanner) digits() {
	end := s.offset
	for end < len(s.data) && s.data[end]-'0' <= 9 {
		end++
	}
	if end == s.offset {
		s.fail(end)
		return
	}
	s.offset = end
}

// Value reads any value, as it is written. It is nil after an error.
func (s *Scanner) Value() jsontext.Value {
	s.Peek()
	start, closers := s.offset, make([]byte, 0, 32)
	for s.err == nil {
		switch s.Peek() {
		case '[':
			closers = append(closers, ']')
			s.Open()
		case '{':
			closers = append(closers, '}')
			s.Open()
		case '"':
			s.quoted()
		default:
			s.Scalar()
		}
		for len(closers) > 0 && !s.More(closers[len(closers)-1]) {
			closers = closers[:len(closers)-1]
		}
		if s.err == nil && len(closers) == 0 {
			return s.Since(start)
		}
		if s.err == nil && closers[len(closers)-1] == '}' {
			s.quoted()
			s.colon()
		}
	}
	return nil
}

// Object calls member with each key, and member must read that key's value.
// It reports whether there was an object, and member returned true for all of it.
func (s *Scanner) Object(member func(key []byte) bool) bool {
	if s.Peek() != '{' {
		return false
	}
	for s.Open(); s.More('}'); {
		if key, _ := s.Key(); !member(key) {
			return false
		}
	}
	return s.err == nil
}
