package rawjson_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/ratstack/ratstack/internal/rawjson"
	"github.com/ratstack/ratstack/internal/seeded"
)

// agreesWithTheLibrary takes text as JSON, as the inside of a string, and as a string to quote.
func agreesWithTheLibrary(t rapid.TB, text string) {
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	for _, data := range []string{text, `"` + text + `"`} {
		wellFormed := jsontext.Value(data).IsValid(lenient...)
		if rawjson.WellFormed([]byte(data)) != wellFormed && len(data) < 20_000 { // The library stops at 10,000 levels.
			t.Fatalf("%q is well formed: the library says %t", data, wellFormed)
		}
		if s := rawjson.Scan([]byte(data), 1); wellFormed && s.Peek() == '"' {
			ours, valid := s.Text()
			theirs, err := jsontext.AppendUnquote(nil, strings.Trim(data, " \t\r\n"))
			if valid != (err == nil) || valid && string(ours) != string(theirs) {
				t.Fatalf("%q reads as %q, %t, and for the library as %q, %v", data, ours, valid, theirs, err)
			}
		}
	}
	ours, valid := rawjson.AppendQuoted([]byte("\xff"), text)
	if theirs, err := jsontext.AppendQuote([]byte("\xff"), text); valid != (err == nil) || valid && string(ours) != string(theirs) {
		t.Fatalf("%q is quoted as %q, %t, and by the library as %q, %v", text, ours, valid, theirs, err)
	}
}

func TestTheScannerAgreesWithTheLibrary(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"{", "}", "[", "]", ",", ":", `"`, `"a":`, "[]", "{}", " ", "\n", "0", "1", "-", ".", "e", "+", "true", "false", "null", "nul",
		`\`, `\n`, `\/`, `\x`, `\u00e9`, `\ud83d`, `\udc00`, `\u12`, "abcdefg", "é", "🐀", "\xff", "\xf0\x9f", "\x00", "\x1f", "\x7f", "!", "#",
	})
	seeded.Check(t, func(t *rapid.T) {
		for range 200 {
			agreesWithTheLibrary(t, strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "text"), ""))
		}
	})
}

func TestEveryPrefixAndDeletionOfADocument(t *testing.T) {
	const document = `{"a": [1, -0.5e+3, true, false, null, {}, []], "b\n\u00e9": {"c": "long enough for a word: é"}}`
	for i := range len(document) {
		agreesWithTheLibrary(t, document[:i+1])
		agreesWithTheLibrary(t, document[:i]+document[i+1:])
	}
}

func FuzzScanner(f *testing.F) {
	f.Add(`{"a": [1, -0.5e+3, true, false, null], "b\n": "\ud83d\udc00 é"}`)
	f.Add(`plain \"text\" with \ud83d\udc00 and 🐀`)
	f.Fuzz(func(t *testing.T, text string) { agreesWithTheLibrary(t, text) })
}
