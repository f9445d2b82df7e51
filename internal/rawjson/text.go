package rawjson

import (
	"bytes"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The short escapes, and what each stands for.
const escapeLetters, escapedBytes = `"\/bfnrt`, "\"\\/\b\f\n\r\t"

// plainRun measures the start of text that has no quote, backslash or control character,
// eight bytes at a time, and reports whether it may have more than ASCII.
func plainRun[Text string | []byte](text Text) (n int, wide bool) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	var all uint64
	for ; n+8 <= len(text); n += 8 {
		t := text[n : n+8]
		word := uint64(t[0]) | uint64(t[1])<<8 | uint64(t[2])<<16 | uint64(t[3])<<24 | uint64(t[4])<<32 | uint64(t[5])<<40 | uint64(t[6])<<48 | uint64(t[7])<<56
		// Subtracting sets the top bit of an ASCII byte that is less than what is taken from it.
		special := ((word - ones*' ') | (word ^ ones*'"' - ones) | (word ^ ones*'\\' - ones)) &^ word & tops
		if all |= word; special != 0 {
			return n + bits.TrailingZeros64(special)/8, all&tops != 0
		}
	}
	for ; n < len(text) && text[n] >= ' ' && text[n] != '"' && text[n] != '\\'; n++ {
		all |= uint64(text[n])
	}
	return n, all&tops != 0
}

// quoted reads a string and returns what is between its quotes.
func (s *Scanner) quoted() (content []byte, escaped, wide bool) {
	if !s.take('"') {
		s.fail(s.offset)
	}
	for start := s.offset; s.err == nil; escaped = true {
		n, wideRun := plainRun(s.data[s.offset:])
		s.offset, wide = s.offset+n, wide || wideRun
		if content = s.Since(start); s.accept('"') {
			return content, escaped, wide
		}
		s.escape()
	}
	return []byte{}, false, false
}

func (s *Scanner) escape() {
	count, allowed := 1, escapeLetters
	if !s.accept('\\') {
		s.fail(s.offset)
	} else if s.accept('u') {
		count, allowed = 4, "0123456789abcdefABCDEF"
	}
	for range count {
		if s.offset == len(s.data) || strings.IndexByte(allowed, s.data[s.offset]) < 0 {
			s.fail(s.offset)
			return
		}
		s.offset++
	}
}

// Text reads a string. Its content is never nil, and is a slice of the data unless it has escapes.
// It is not valid if it has bad UTF-8 or half of a surrogate pair.
func (s *Scanner) Text() (text []byte, valid bool) {
	text, escaped, wide := s.quoted()
	valid = s.err == nil && (!wide || utf8.Valid(text))
	if escaped {
		text, paired := unescape(text)
		return text, valid && paired
	}
	return text, valid
}

func unescape(content []byte) (text []byte, paired bool) {
	text, paired = make([]byte, 0, len(content)), true
	unit := func(hex []byte) rune {
		n, _ := strconv.ParseUint(string(hex[:4]), 16, 16) // The scanner has checked the digits.
		return rune(n)
	}
	for {
		plain, rest, found := bytes.Cut(content, []byte{'\\'})
		if text = append(text, plain...); !found {
			return text, paired
		}
		if content = rest[1:]; rest[0] != 'u' {
			text = append(text, escapedBytes[strings.IndexByte(escapeLetters, rest[0])])
			continue
		}
		r := unit(content)
		if content = content[4:]; utf16.IsSurrogate(r) && bytes.HasPrefix(content, []byte(`\u`)) {
			if whole := utf16.DecodeRune(r, unit(content[2:])); whole != utf8.RuneError {
				r, content = whole, content[6:]
			}
		}
		text, paired = utf8.AppendRune(text, r), paired && !utf16.IsSurrogate(r)
	}
}

// AppendQuoted appends text as a JSON string, and reports whether it is valid UTF-8.
// If it is not it stays so, where replacing it would change data silently.
func AppendQuoted[Text string | []byte](dst []byte, text Text) (quoted []byte, valid bool) {
	start, wide := len(dst), false
	dst = append(slices.Grow(dst, len(text)+len(`""`)), '"')
	for {
		n, wideRun := plainRun(text)
		dst, wide = append(dst, text[:n]...), wide || wideRun
		if n == len(text) {
			return append(dst, '"'), !wide || utf8.Valid(dst[start:])
		}
		const hex = "0123456789abcdef"
		if i := strings.IndexByte(escapedBytes, text[n]); i >= 0 {
			dst = append(dst, '\\', escapeLetters[i])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[text[n]>>4], hex[text[n]&0xf])
		}
		text = text[n+1:]
	}
}
