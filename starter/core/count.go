package core

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A tally is the counts for some text.
type tally struct {
	characters, words, lines int64
}

// count reads text to its end, in constant memory.
func count(source io.Reader) (tally, error) {
	// Nop leaves invalid UTF-8 as it is. The UTF-8 decoder would make one character of several invalid bytes.
	text := transform.NewReader(bufio.NewReaderSize(source, 32<<10), unicode.BOMOverride(transform.Nop))
	chunks := bufio.NewScanner(text)
	chunks.Split(wholeCharacters)
	c := counter{last: '\n', afterSpace: 1} // The start of the text is like the start of any line.
	for chunks.Scan() {
		c.addWords(chunks.Bytes())
		c.addLines(chunks.Bytes())
	}
	if c.last != '\n' && c.last != '\r' {
		c.lines++
	}
	return c.tally, chunks.Err()
}

// wholeCharacters is a [bufio.SplitFunc] that takes all but a character that is yet to be completed.
func wholeCharacters(data []byte, atEOF bool) (int, []byte, error) {
	end := len(data)
	for i := max(0, end-utf8.UTFMax); i < end && !atEOF; i++ {
		if !utf8.FullRune(data[i:]) {
			end = i
		}
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// A counter adds up chunks, and remembers how the last one ended.
type counter struct {
	tally
	last       byte
	afterSpace uint8 // 1 or 0
}

// addWords counts words, and characters on the way. ASCII needs no decoding, so it has a loop of its own.
func (c *counter) addWords(chunk []byte) {
	characters, words, afterSpace := len(chunk), 0, c.afterSpace
	for i := 0; i < len(chunk); {
		for ; i < len(chunk) && chunk[i] < utf8.RuneSelf; i++ {
			space := isSpace(rune(chunk[i]))
			words, afterSpace = words+int(afterSpace&^space), space
		}
		for i < len(chunk) && chunk[i] >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(chunk[i:])
			space := isSpace(r)
			words, afterSpace = words+int(afterSpace&^space), space
			i, characters = i+size, characters-(size-1)
		}
	}
	c.characters += int64(characters)
	c.words += int64(words)
	c.afterSpace = afterSpace
}

// addLines counts line ends.
func (c *counter) addLines(chunk []byte) {
	occurrences := func(end string) int64 { return int64(bytes.Count(chunk, []byte(end))) }
	c.lines += occurrences("\n") + occurrences("\r") - occurrences("\r\n")
	if c.last == '\r' && chunk[0] == '\n' {
		c.lines--
	}
	c.last = chunk[len(chunk)-1]
}

// isSpace is unicode.IsSpace as 1 or 0, since a branch on it would be mispredicted at almost every word.
func isSpace(r rune) uint8 {
	if int(r) < len(spaces) {
		return spaces[r]
	}
	return 0
}

var spaces = [...]uint8{
	'\t': 1, '\n': 1, '\v': 1, '\f': 1, '\r': 1, ' ': 1, '\u0085': 1, '\u00a0': 1, '\u1680': 1,
	'\u2000': 1, '\u2001': 1, '\u2002': 1, '\u2003': 1, '\u2004': 1, '\u2005': 1, '\u2006': 1, '\u2007': 1,
	'\u2008': 1, '\u2009': 1, '\u200a': 1, '\u2028': 1, '\u2029': 1, '\u202f': 1, '\u205f': 1, '\u3000': 1,
}
