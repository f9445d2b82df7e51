package schema

import (
	"bytes"
	"fmt"
)

// malformation says where text stops being JSON, and why if it is a common slip. It quotes nothing.
func malformation(data []byte, offset int) string {
	switch {
	case offset == len(data):
		return "it ends too soon"
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")):
		return "it is UTF-16, and must be UTF-8"
	}
	before := data[:offset]
	place := fmt.Sprintf("see line %d, column %d", bytes.Count(before, []byte("\n"))+1, offset-bytes.LastIndexByte(before, '\n'))
	switch next := data[offset]; {
	case (next == '}' || next == ']') && bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")):
		return place + "; no comma may follow the last entry"
	case next == '/' || next == '#':
		return place + "; it can have no comments"
	case next == '`':
		return place + "; it can have no Markdown fence"
	case next == '\'':
		return place + "; strings take double quotes"
	case next < ' ':
		return place + "; a line break or control character in a string must be escaped"
	case bytes.HasPrefix(data[offset:], []byte("NaN")) || bytes.HasPrefix(data[offset:], []byte("Inf")):
		return place + "; a number must be finite"
	}
	return place
}
