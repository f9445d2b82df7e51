package schema

import (
	"hash/maphash"

	"github.com/go-json-experiment/json/jsontext"
)

// A fingerprint stands for a JSON value, so that uniqueItems takes linear time however values nest.
// Equal values share one. With 128 secretly seeded bits, no others do.
type fingerprint [2]uint64

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func printOf[T comparable](value T) fingerprint {
	return fingerprint{maphash.Comparable(seeds[0], value), maphash.Comparable(seeds[1], value)}
}

func printOfText(text []byte) fingerprint {
	return fingerprint{maphash.Bytes(seeds[0], text), maphash.Bytes(seeds[1], text)}.as('"')
}

// as keeps values of different kinds apart, such as [] and {}.
func (f fingerprint) as(kind jsontext.Kind) fingerprint {
	return fingerprint{f[0] + uint64(kind), f[1]}
}

// withItem extends a list's fingerprint by the value just read.
func (w *walker) withItem(list fingerprint) fingerprint {
	if w.printing == 0 {
		return list
	}
	return printOf([2]fingerprint{list, w.print})
}

// withMember extends an object's fingerprint by the value just read. A sum ignores their order.
func (w *walker) withMember(object fingerprint, key []byte) fingerprint {
	if w.printing == 0 {
		return object
	}
	return object.plus(key, w.print)
}

func (f fingerprint) plus(key []byte, value fingerprint) fingerprint {
	member := printOf([2]fingerprint{printOfText(key), value})
	return fingerprint{f[0] + member[0], f[1] + member[1]}
}
