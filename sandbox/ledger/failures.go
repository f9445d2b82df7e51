package ledger

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// failures remembers what each failed call said, since any of them may be thrown later.
// Small ones stay whole. Large ones share a limit, past which the oldest are abridged.
type failures struct {
	byCall     map[int][]byte
	limit      int
	large      []int // The calls whose large failures are whole, oldest first.
	largeBytes int
}

func (f *failures) add(call int, failure []byte) {
	if len(failure) > max(f.limit, MessageBytes) {
		f.byCall[call] = abridge(failure)
		return
	}
	f.byCall[call] = failure
	if len(failure) <= MessageBytes {
		return
	}
	f.large, f.largeBytes = append(f.large, call), f.largeBytes+len(failure)
	for ; f.largeBytes > f.limit; f.large = f.large[1:] {
		oldest := f.large[0]
		f.largeBytes -= len(f.byCall[oldest])
		f.byCall[oldest] = abridge(f.byCall[oldest])
	}
}

// A summary is a failure without its data.
type summary struct {
	Tag     string `json:"tag"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func summarize(failure []byte) (s summary) {
	_ = json.Unmarshal(failure, &s, jsontext.AllowInvalidUTF8(true)) // What cannot be read stays empty.
	return s
}

func abridge(failure []byte) []byte {
	s := summarize(failure)
	s = summary{clip(s.Tag, NameBytes), clip(s.Code, NameBytes), clip(s.Message, MessageBytes/2) + " [abridged]"}
	abridged, _ := json.Marshal(s) // It fails only for invalid UTF-8.
	return abridged
}
