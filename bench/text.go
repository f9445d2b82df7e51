package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"unicode/utf8"
)

// counts has the fields of the output of stats, in the order in which wc prints them.
type counts struct {
	Lines      int `json:"lines"`
	Words      int `json:"words"`
	Characters int `json:"characters"`
	Bytes      int `json:"bytes"`
}

// scripts are drawn from evenly, word by word, so that no branch predictor can learn the text.
var scripts = []struct {
	first, last rune
	longestWord int
}{
	{'a', 'z', 10}, {'a', 'z', 10}, {'a', 'z', 10}, {'A', 'Z', 4}, {'à', 'ö', 4},
	{'а', 'я', 10}, {'а', 'я', 10}, {'一', '龥', 6}, {'ぁ', 'ん', 6}, {'😀', '🙏', 2},
}

// writeText writes the same lines every time, until there are size bytes, and returns their counts.
// A caller whose writer can fail buffers it, and learns of that when it flushes.
func writeText(w io.Writer, size int) counts {
	random := rand.New(rand.NewPCG(1, 2))
	var total counts
	var line []byte
	for total.Bytes < size {
		line = line[:0]
		for range 1 + random.IntN(16) {
			script := scripts[random.IntN(len(scripts))]
			for range 1 + random.IntN(script.longestWord) {
				line = utf8.AppendRune(line, script.first+random.Int32N(script.last-script.first+1))
			}
			line = append(line, ' ')
			total.Words++
		}
		fmt.Fprintf(w, "%s\n", line[:len(line)-1])
		total.Lines++
		total.Characters += utf8.RuneCount(line)
		total.Bytes += len(line)
	}
	return total
}
