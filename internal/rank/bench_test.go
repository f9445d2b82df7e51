package rank_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ratstack/ratstack/internal/rank"
)

// word makes up the nth commonest word.
func word(n uint64) string {
	return fmt.Sprintf("w%dings", n)
}

// corpus makes 10,000 documents whose words are as unevenly common as a language's.
func corpus(wordsEach int) []rank.Document {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 5, 50_000)
	documents := make([]rank.Document, 10_000)
	for i := range documents {
		var text strings.Builder
		for range wordsEach {
			text.WriteString(word(zipf.Uint64()) + " ")
		}
		documents[i] = rank.Document{Name: fmt.Sprintf("getItem%d", i), Fields: []rank.Field{{Text: text.String()}}}
	}
	return documents
}

func commonest(n uint64) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(word(i) + " ")
	}
	return text.String()
}

func BenchmarkSearch(b *testing.B) {
	for _, wordsEach := range []int{40, 500} {
		index := rank.New(corpus(wordsEach))
		for _, c := range []struct {
			name  string
			query rank.Query
		}{
			{"blank", rank.Query{Limit: 5}},
			{"rare", rank.Query{Text: word(900) + " " + word(4000), Limit: 5}},
			{"3 commonest", rank.Query{Text: commonest(3), Limit: 5}},
			{"40 commonest", rank.Query{Text: commonest(40), Limit: 5}},
			{"last page", rank.Query{Text: commonest(3), Offset: 9000, Limit: 5}},
		} {
			b.Run(fmt.Sprintf("%d words each/%s", wordsEach, c.name), func(b *testing.B) {
				for b.Loop() {
					index.Search(c.query)
				}
			})
		}
	}
}

func BenchmarkNew(b *testing.B) {
	for _, wordsEach := range []int{40, 500} {
		documents := corpus(wordsEach)
		b.Run(fmt.Sprintf("%d words each", wordsEach), func(b *testing.B) {
			for b.Loop() {
				rank.New(documents)
			}
		})
	}
}

// BenchmarkHugeText shows linear cost as the same MB/s at both sizes.
func BenchmarkHugeText(b *testing.B) {
	for _, unit := range hugeUnits {
		for _, size := range []int{100_000, 1_000_000} {
			text := "a" + strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%+q/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					rank.New(texts(text)).Search(rank.Query{Text: text})
				}
			})
		}
	}
}
