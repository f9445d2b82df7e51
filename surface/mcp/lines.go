package mcp

import (
	"bufio"
	"errors"
	"io"
)

// A lineReader splits a stream at new lines, and lets an overlong line be read without being held.
type lineReader struct {
	source *bufio.Reader
	unread []byte // Of the piece last taken from source.
	inLine bool   // More of the line follows that piece.
	err    error
}

// next returns a line that the caller may keep. If the line is past limit, it returns
// the start with whole false, and Read gives the rest.
func (l *lineReader) next(limit int) (line []byte, whole bool) {
	for l.inLine = true; l.inLine && len(line) <= limit; l.unread = nil {
		l.fill()
		line = append(line, l.unread...)
	}
	return line, len(line) <= limit
}

func (l *lineReader) fill() {
	l.unread, l.err = l.source.ReadSlice('\n')
	if l.inLine = errors.Is(l.err, bufio.ErrBufferFull); l.inLine {
		l.err = nil
	}
}

func (l *lineReader) Read(p []byte) (int, error) {
	if len(l.unread) == 0 {
		if !l.inLine {
			return 0, io.EOF
		}
		l.fill()
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}
