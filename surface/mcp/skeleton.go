package mcp

import "io"

// A skeleton copies a message in bounded memory, emptying each member of its params that is too large.
// That leaves the envelope, so that the sender gets a failure under its own id, which may come last.
type skeleton struct {
	keepBytes int // A list or object inside the params is emptied if it holds more.

	text             []byte
	depth, mark      int
	inString, escape bool
	emptying         bool
}

const paramsDepth = 2

// parseOversize reads a message that is past the size limit.
func (t *toolset) parseOversize(message io.Reader) (call *plainCall, envelope []byte) {
	s := skeleton{keepBytes: envelopeBytes}
	if _, err := io.Copy(&s, message); err != nil {
		return nil, nil
	}
	if call = t.parse(s.text); call != nil {
		call.oversize = true
	}
	return call, s.text
}

func (s *skeleton) Write(chunk []byte) (int, error) {
	for _, b := range chunk {
		opens := false
		switch {
		case s.inString:
			s.inString, s.escape = s.escape || b != '"', !s.escape && b == '\\'
		case b == '"':
			s.inString = true
		case b == '{' || b == '[':
			s.depth++
			opens = s.depth == paramsDepth+1
		case b == '}' || b == ']':
			s.depth--
			s.emptying = s.emptying && s.depth > paramsDepth
		}
		if s.emptying || len(s.text) >= 4*envelopeBytes {
			continue
		}
		if s.text = append(s.text, b); opens {
			s.mark = len(s.text)
		} else if s.depth > paramsDepth && len(s.text)-s.mark > s.keepBytes {
			s.text, s.emptying = s.text[:s.mark], true
		}
	}
	return len(chunk), nil
}
