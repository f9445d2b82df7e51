package core

import (
	"bytes"
	"encoding/binary"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"
	"unicode/utf16"

	"pgregory.net/rapid"
)

// slowCount is the rules for UTF-8 with no byte-order mark, as plainly as they can be written.
func slowCount(text string) tally {
	return tally{
		characters: int64(len([]rune(text))),
		words:      int64(len(strings.Fields(text))),
		lines:      int64(len(slices.Collect(strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))))),
	}
}

func asUTF8(text string) string { return "\ufeff" + text }

func asUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

// inChunks hands data out in reads of the given sizes, and then the rest.
func inChunks(data string, sizes []byte) io.Reader {
	var chunks []io.Reader
	for _, size := range sizes {
		n := min(int(size), len(data))
		chunks, data = append(chunks, strings.NewReader(data[:n])), data[n:]
	}
	return io.MultiReader(append(chunks, strings.NewReader(data))...)
}

func checkCount(t rapid.TB, source io.Reader, want tally) {
	t.Helper()
	if got, err := count(source); err != nil || got != want {
		t.Fatalf("got %+v and %v, want %+v", got, err, want)
	}
}

// checkEveryEncoding holds count equal to slowCount, however the text is saved.
func checkEveryEncoding(t rapid.TB, text string, sizes []byte) {
	t.Helper()
	saved := []string{asUTF8(text), asUTF16(binary.LittleEndian, text), asUTF16(binary.BigEndian, text)}
	isMark := func(mark string) bool { return strings.HasPrefix(text, mark) }
	if !slices.ContainsFunc([]string{"\ufeff", "\xff\xfe", "\xfe\xff"}, isMark) {
		saved = append(saved, text)
	}
	for _, data := range saved {
		checkCount(t, inChunks(data, sizes), slowCount(text))
	}
}

func TestCountingRules(t *testing.T) {
	for name, test := range map[string]struct {
		data string
		want tally // Characters, words, lines.
	}{
		"empty":                      {"", tally{}},
		"an ended line":              {"one two\n", tally{8, 2, 1}},
		"an unended line":            {"one\ntwo", tally{7, 2, 2}},
		"an unended blank line":      {"one\n ", tally{5, 1, 2}},
		"each line end":              {"a\nb\r\nc\rd\n\r", tally{10, 4, 5}},
		"spaces that end no line":    {"a\u0085b\u2028c\vd\fe\u00a0f\u3000g", tally{13, 7, 1}},
		"what is no space":           {"a\u200bb\x00c\x1fd", tally{7, 1, 1}},
		"code points":                {"e\u0301 日本 👍🏽", tally{8, 3, 1}},
		"a cut character":            {"\xf0\x9f\x91 \xe2\x80", tally{6, 2, 1}},
		"a surrogate in UTF-8":       {"\xed\xa0\x80", tally{3, 1, 1}},
		"Latin-1's no-break space":   {"a\xa0b", tally{3, 1, 1}},
		"only a mark":                {"\ufeff", tally{}},
		"only a UTF-16 mark":         {"\xff\xfe", tally{}},
		"a second mark":              {"\ufeff\ufeff", tally{1, 1, 1}},
		"UTF-16":                     {"\xfe\xff\x00a\x00\r\x00\n\xd8\x3d\xdc\x4d", tally{4, 2, 2}},
		"UTF-16 with an odd byte":    {"\xff\xfea\x00b", tally{2, 1, 1}},
		"UTF-16 with half of a pair": {"\xff\xfe\x3d\xd8 \x00a\x00", tally{3, 2, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			checkCount(t, strings.NewReader(test.data), test.want)
			checkCount(t, iotest.OneByteReader(strings.NewReader(test.data)), test.want)
			checkCount(t, iotest.DataErrReader(strings.NewReader(test.data)), test.want)
		})
	}
}

func TestSpacesAreUnicodes(t *testing.T) {
	for r := range rune(unicode.MaxRune + 1) {
		if got := isSpace(r) == 1; got != unicode.IsSpace(r) {
			t.Errorf("isSpace(%U) is %t", r, got)
		}
	}
}

var awkward = []string{
	"a", " ", "\r", "\n", "\r\n", "é", "日", "👍", "\u00a0", "\u2028", "\u3000", "\ufeff",
	"\x80", "\xa0", "\xc2", "\xe2\x80", "\xf0\x9f\x91", "\xed\xa0\x80", "\xff", "\xfe",
}

func TestCountEqualsSlowCountInAnyChunks(t *testing.T) {
	piece := rapid.OneOf(rapid.SampledFrom(awkward), rapid.SampledFrom(awkward), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(piece, 8, 64).Draw(t, "pieces"), "")
		text = strings.Repeat(text, rapid.SampledFrom([]int{1, 1, 1, 500}).Draw(t, "repeats")) // Past every buffer's end.
		checkEveryEncoding(t, text, rapid.SliceOfN(rapid.ByteRange(1, 5), 0, 200).Draw(t, "sizes"))
	})
}

func FuzzCount(f *testing.F) {
	f.Add(strings.Join(awkward, ""), bytes.Repeat([]byte{1}, 100))
	f.Add("one two\r\nthree", []byte{8})
	f.Fuzz(func(t *testing.T, text string, sizes []byte) { checkEveryEncoding(t, text, sizes) })
}

func TestOneHugeWordTakesConstantMemory(t *testing.T) {
	const size, budget = 16 << 20, 1 << 20
	source := strings.NewReader(strings.Repeat("a", size))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	checkCount(t, source, tally{size, 1, 1})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > budget {
		t.Errorf("allocated %d bytes, want at most %d", allocated, budget)
	}
}
