package mcp

import "io"

// A skeleton copies JSON text in bounded memory, emptying the large lists and objects below some depth.
// That leaves the envelope of a message that is too big or too deep to read, so that its
// sender gets a failure under its own id, which may come after the arguments.
type skeleton struct {
	keepDepth int // Lists and objects below this depth are emptied
	keepBytes int // if they hold more than this.
	mostBytes int

	text             []byte
	depth, mark      int
	inString, escape bool
	emptying         bool
}

// parseOversize reads a message that is past the size limit.
func (t *toolset) parseOversize(message io.Reader) (call *plainCall, envelope []byte) {
	s := skeleton{keepDepth: 2, keepBytes: envelopeBytes, mostBytes: 4 * envelopeBytes}
	if _, err := io.Copy(&s, message); err != nil {
		return nil, nil
	}
	if call = t.parse(s.text); call != nil {
		call.oversize = true
	}
	return call, s.text
}

// parseAnyDepth is parse for a message that may nest past the JSON library's 10,000 levels.
// What is left of such a message is still past any limit that an app can set.
func (t *toolset) parseAnyDepth(message []byte) *plainCall {
	const keepDepth = 6000
	if call := t.parse(message); call != nil || len(message) < keepDepth {
		return call
	}
	s := skeleton{keepDepth: keepDepth, mostBytes: len(message)}
	if _, _ = s.Write(message); len(s.text) == len(message) { // It never fails.
		return nil
	}
	return t.parse(s.text)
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
			opens = s.depth == s.keepDepth+1
		case b == '}' || b == ']':
			s.depth--
			s.emptying = s.emptying && s.depth > s.keepDepth
		}
		if s.emptying || len(s.text) >= s.mostBytes {
			continue
		}
		if s.text = append(s.text, b); opens {
			s.mark = len(s.text)
		} else if s.depth > s.keepDepth && len(s.text)-s.mark > s.keepBytes {
			s.text, s.emptying = s.text[:s.mark], true
		}
	}
	return len(chunk), nil
}
