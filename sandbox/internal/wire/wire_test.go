package wire_test

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/ratstack/ratstack/sandbox/internal/wire"
)

func encode(t testing.TB, f wire.Frame) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := wire.Write(&b, f); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestAFrameSurvivesStrayOutput(t *testing.T) {
	want := wire.Frame{Kind: wire.Call, N: wire.Forever, Line: 3, Text: "é", Data: []byte{0xff, 0}}
	r := wire.NewReader(strings.NewReader("héllo\n"+string(encode(t, want))+"panic: no\n"), 4)
	if got, err := r.Read(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := r.Read(); !errors.Is(err, io.EOF) || r.Noise() != "panic: no" {
		t.Errorf("error = %v, noise = %q", err, r.Noise())
	}
}

// pieces records each write.
type pieces [][]byte

func (p *pieces) Write(b []byte) (int, error) {
	*p = append(*p, b)
	return len(b), nil
}

func TestLargeDataIsNotCopied(t *testing.T) {
	want := wire.Frame{Kind: wire.Output, Text: "a", Data: make([]byte, 1<<20)}
	var written pieces
	if err := wire.Write(&written, want); err != nil || &written[len(written)-1][0] != &want.Data[0] {
		t.Errorf("the data was copied, or error = %v", err)
	}
	if got, err := wire.NewReader(bytes.NewReader(bytes.Join(written, nil)), 2<<20).Read(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the frame changed, or error = %v", err)
	}
}

func TestBudget(t *testing.T) {
	want := wire.Budget{Memory: 1 << 40, Input: 2, Result: 3, Logs: 4, Time: 5}
	if got := wire.ParseBudget(want.Bytes()); got != want {
		t.Errorf("got %+v", got)
	}
}

// FuzzRead holds that any bytes give bounded frames that are really there, and then an error.
func FuzzRead(f *testing.F) {
	const limit = 64
	f.Add(encode(f, wire.Frame{Kind: wire.Call, Text: "echo", Data: []byte("{}")}))
	f.Add(encode(f, wire.Frame{Kind: wire.Log, Text: strings.Repeat("x", limit), Data: []byte("x")}))
	f.Add(bytes.Repeat([]byte{0xff}, 40))
	f.Add([]byte("fatal error: out of memory"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		r := wire.NewReader(bytes.NewReader(stream), limit)
		for frame, err := r.Read(); err == nil; frame, err = r.Read() {
			if len(frame.Text)+len(frame.Data) > limit {
				t.Fatalf("over the limit: %+v", frame)
			}
			var found bool
			if _, stream, found = bytes.Cut(stream, encode(t, frame)); !found {
				t.Fatalf("not in the stream: %+v", frame)
			}
		}
	})
}
