// Package wire frames the messages between a host and its sandbox child.
//
// The two take turns. The child says Ready and the host answers Run. From then on the child
// speaks until it says Wait or ListNames, and the host answers with exactly one frame.
package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// A Kind says what a frame's fields mean.
type Kind byte

// What the child says.
const (
	Ready     Kind = iota + 1 // It is confined, and waits for a program.
	Log                       // Text is the line.
	Call                      // Text is the tool, Data the input.
	ListNames                 // It waits for Names.
	Wait                      // It waits for a reply, or N nanoseconds; N is Forever without a timer.
	Returned                  // Data is the result.
	Unparsed                  // Text says why the code does not parse at Line.
	Threw                     // Text says what it threw at Line.
	Uncaught                  // The failure of call N, made at Line, escaped.
	Exhausted                 // It is out of memory.
	Stuck                     // It waits on a promise that nothing can settle.
)

// What the host says.
const (
	Run     Kind = iota + 64 // Text is the code, Data a [Budget].
	Names                    // Data is a JSON array.
	Output                   // Data is the output of call N.
	Failure                  // Data is the failure of call N.
	Wake                     // The time that it waited for has passed.
	Never                    // Nothing is pending, so nothing will come.
)

// Forever is the N of a Wait that no timer ends.
const Forever = -1

// A Frame is one message.
type Frame struct {
	Kind Kind
	N    int64
	Line int32
	Text string
	Data []byte
}

const (
	// marker starts each frame. It is never part of UTF-8, which tells frames from stray prints and crash reports.
	marker     = 0xff
	headerSize = 1 + 8 + 4 + 4 + 4 // Kind, N, Line and two lengths.

	maxCopied = 64 << 10
	keptNoise = 2 << 10
	maxNoise  = 1 << 20
)

var order = binary.LittleEndian

// Write sends f in one call to w, or in two if its Data is too large to be worth copying.
func Write(w io.Writer, f Frame) error {
	var apart []byte
	if len(f.Data) > maxCopied {
		f.Data, apart = nil, f.Data
	}
	b := make([]byte, 0, 1+headerSize+len(f.Text)+len(f.Data))
	b = append(b, marker, byte(f.Kind))
	b = order.AppendUint64(b, uint64(f.N))
	b = order.AppendUint32(b, uint32(f.Line))
	b = order.AppendUint32(b, uint32(len(f.Text)))
	b = order.AppendUint32(b, uint32(len(f.Data)+len(apart)))
	b = append(append(b, f.Text...), f.Data...)
	_, err := w.Write(b)
	if err == nil && apart != nil {
		_, err = w.Write(apart)
	}
	return err
}

// A Reader reads frames from a peer that may lie.
type Reader struct {
	in         *bufio.Reader
	limit      uint64
	noise      []byte
	noiseBytes int
}

// NewReader reads frames whose Text and Data together hold at most limit bytes.
func NewReader(r io.Reader, limit uint64) *Reader {
	return &Reader{in: bufio.NewReader(r), limit: limit}
}

// Read returns the next frame.
func (r *Reader) Read() (Frame, error) {
	if err := r.skipNoise(); err != nil {
		return Frame{}, err
	}
	var header [headerSize]byte
	if _, err := io.ReadFull(r.in, header[:]); err != nil {
		return Frame{}, err
	}
	text, data := uint64(order.Uint32(header[13:])), uint64(order.Uint32(header[17:]))
	if text+data > r.limit {
		return Frame{}, fmt.Errorf("a frame of %d bytes is over the limit of %d", text+data, r.limit)
	}
	body := make([]byte, text+data)
	if _, err := io.ReadFull(r.in, body); err != nil {
		return Frame{}, err
	}
	return Frame{
		Kind: Kind(header[0]),
		N:    int64(order.Uint64(header[1:])),
		Line: int32(order.Uint32(header[9:])),
		Text: string(body[:text]),
		Data: body[text:],
	}, nil
}

// Noise returns the start of what the peer wrote since its last frame: after a crash, the reason.
func (r *Reader) Noise() string { return string(bytes.TrimSpace(r.noise)) }

func (r *Reader) skipNoise() error {
	r.noise = r.noise[:0]
	for ; r.noiseBytes <= maxNoise; r.noiseBytes++ {
		b, err := r.in.ReadByte()
		if err != nil || b == marker {
			return err
		}
		if len(r.noise) < keptNoise {
			r.noise = append(r.noise, b)
		}
	}
	return errors.New("too much output that is not a frame")
}
