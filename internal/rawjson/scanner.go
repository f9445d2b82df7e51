package rawjson

import (
	"bytes"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Tolerant has a decoder leave duplicate keys and invalid UTF-8 to its caller.
var Tolerant = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A Scanner reads JSON text in place, in one pass. After a syntax error it reads nothing more.
type Scanner struct {
	data   []byte
	source bytes.Buffer
	tokens jsontext.Decoder
	err    error
}

var scanners = sync.Pool{New: func() any { return new(Scanner) }}

// NewScanner returns a scanner at the start of data. The caller must release it.
func NewScanner(data []byte) *Scanner {
	s := scanners.Get().(*Scanner)
	s.reset(data)
	return s
}

// Release ends the use of the scanner. The values that it returned stay valid.
func (s *Scanner) Release() {
	s.reset(nil)
	scanners.Put(s)
}

func (s *Scanner) reset(data []byte) {
	s.data, s.source, s.err = data, *bytes.NewBuffer(data), nil
	s.tokens.Reset(&s.source, Tolerant)
}

// Value returns the next value as a slice of the text, or nil after an error.
func (s *Scanner) Value() jsontext.Value {
	if s.err != nil {
		return nil
	}
	value, err := s.tokens.ReadValue()
	if s.err = err; err != nil {
		return nil
	}
	end := int(s.tokens.InputOffset())
	return s.data[end-len(value) : end : end]
}

// Object calls member with each quoted key, and member must read that key's value.
// It reports whether there was an object, and member returned true for all of it.
func (s *Scanner) Object(member func(key []byte) bool) bool {
	if s.err != nil || s.tokens.PeekKind() != '{' {
		return false
	}
	for _, s.err = s.tokens.ReadToken(); s.more(); {
		if !member(s.Value()) {
			return false
		}
	}
	return s.err == nil
}

// more reports whether the open list or object has another entry, and closes it if not.
func (s *Scanner) more() bool {
	if next := s.tokens.PeekKind(); s.err == nil && next != ']' && next != '}' {
		return true
	}
	if s.err == nil {
		_, s.err = s.tokens.ReadToken()
	}
	return false
}

// AtEnd reports whether only white space is left.
func (s *Scanner) AtEnd() bool {
	return s.err == nil && len(bytes.TrimLeft(s.data[s.tokens.InputOffset():], " \t\r\n")) == 0
}
