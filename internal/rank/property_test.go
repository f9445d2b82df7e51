package rank_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ratstack/ratstack/internal/rank"
	"github.com/ratstack/ratstack/internal/seeded"
)

func TestAPageIsASliceOfTheDocumentsThatShareAWord(t *testing.T) {
	phrase := rapid.SliceOfN(rapid.SampledFrom([]string{"mail", "order", "tax", "заказ", "天气", "อากาศ"}), 1, 4)
	seeded.Check(t, func(t *rapid.T) {
		asked, hidden := phrase.Draw(t, "query"), rapid.IntRange(2, 9).Draw(t, "hidden")
		query := rank.Query{Text: strings.Join(asked, " "), Keep: func(i int) bool { return i%hidden != 0 }}
		var documents []rank.Document
		var matching []int
		for i, words := range rapid.SliceOfN(phrase, 10, 60).Draw(t, "documents") {
			documents = append(documents, texts(strings.Join(words, " "))...)
			if query.Keep(i) && slices.ContainsFunc(words, func(w string) bool { return slices.Contains(asked, w) }) {
				matching = append(matching, i)
			}
		}
		index := rank.New(documents)
		all, _ := index.Search(query)
		if !slices.Equal(slices.Sorted(slices.Values(all)), matching) {
			t.Fatalf("found %v, want %v in some order", all, matching)
		}

		query.Offset, query.Limit = rapid.IntRange(0, 12).Draw(t, "offset"), rapid.IntRange(1, 6).Draw(t, "limit")
		want := all[min(query.Offset, len(all)):min(query.Offset+query.Limit, len(all))]
		if page, total := index.Search(query); !slices.Equal(page, want) || total != len(all) {
			t.Fatalf("found %v of %d, want %v of %d", page, total, want, len(all))
		}
	})
}

func TestAnyNameFindsItsDocumentFirst(t *testing.T) {
	name := rapid.OneOf(
		rapid.String(),
		rapid.StringOf(rapid.RuneFrom([]rune("aB_.:'3 ー天かカก่\u0301\u200d"))),
		rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }),
	).Filter(func(name string) bool { return strings.TrimSpace(name) != "" })
	seeded.Check(t, func(t *rapid.T) {
		name := name.Draw(t, "name")
		documents := append(texts(name+" "+name), rank.Document{Name: name})
		if page, _ := rank.New(documents).Search(rank.Query{Text: name}); len(page) == 0 || page[0] != 1 {
			t.Fatalf("found %v", page)
		}
	})
}
