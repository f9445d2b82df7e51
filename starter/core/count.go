package core

import (
	"bufio"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A tally is the counts for the text so far.
type tally struct {
	characters, words, lines int64
}

// count reads text to its end, in constant memory.
func count(source io.Reader) (tally, error) {
	// Nop leaves invalid UTF-8 as it is. The UTF-8 decoder would make one character of several invalid bytes.
	text := transform.NewReader(bufio.NewReaderSize(source, 32<<10), unicode.BOMOverride(transform.Nop))
	c := counter{last: kinds['\n']} // The first character starts a line, as one after a line end does.
	buffer, held := make([]byte, 4<<10), 0
	for {
		n, err := text.Read(buffer[held:])
		chunk := buffer[:held+n]
		if err == io.EOF {
			c.add(chunk, 0)
			return c.tally, nil
		} else if err != nil {
			return tally{}, err
		}
		// The last few bytes may be part of a character, so they wait for the next chunk.
		held = copy(buffer, c.add(chunk, utf8.UTFMax-1))
	}
}

// A counter counts words and lines where they start, so the last of each needs no ending.
type counter struct {
	tally
	last kind
}

// add counts characters until at most keep bytes are left, and returns those.
func (c *counter) add(text []byte, keep int) []byte {
	t, last, i := c.tally, c.last, 0 // Locals stay in registers.
	for i < len(text)-keep {
		r, size := utf8.DecodeRune(text[i:])
		next := kindOf(r)
		t.characters++
		t.words += startsWord[last][next]
		t.lines += startsLine[last][next]
		last, i = next, i+size
	}
	c.tally, c.last = t, last
	return text[i:]
}

// A kind is all that counting needs to know of a character.
type kind uint8

const (
	ink kind = iota // Any character but white space.
	space
	cr
	lf
)

// These say whether the second of two kinds starts a word or a line.
// They are tables since a branch would be mispredicted at almost every word.
var (
	startsWord = [4][4]int64{space: {ink: 1}, cr: {ink: 1}, lf: {ink: 1}}
	startsLine = [4][4]int64{cr: {ink: 1, space: 1, cr: 1}, lf: {ink: 1, space: 1, cr: 1, lf: 1}}
)

// kinds is Unicode's White_Space property as a table.
var kinds = [...]kind{
	'\n': lf, '\r': cr,
	'\t': space, '\v': space, '\f': space, ' ': space, '\u0085': space, '\u00a0': space, '\u1680': space,
	'\u2000': space, '\u2001': space, '\u2002': space, '\u2003': space, '\u2004': space, '\u2005': space,
	'\u2006': space, '\u2007': space, '\u2008': space, '\u2009': space, '\u200a': space,
	'\u2028': space, '\u2029': space, '\u202f': space, '\u205f': space, '\u3000': space,
}

func kindOf(r rune) kind {
	if int(r) < len(kinds) {
		return kinds[r]
	}
	return ink
}
