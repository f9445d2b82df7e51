package wire

import (
	"encoding/binary"
	"time"
)

// ChildName is the whole command line of a child, by which it knows that it is one.
const ChildName = "ratstack-sandbox"

// A Budget holds the limits that the child must know.
type Budget struct {
	Memory, Input, Result, Logs int64         // In bytes.
	Time                        time.Duration // What is left of it.
}

// Bytes encodes b as the Data of a Run frame.
func (b Budget) Bytes() []byte {
	var data []byte
	for _, n := range []int64{b.Memory, b.Input, b.Result, b.Logs, int64(b.Time)} {
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	return data
}

// ParseBudget decodes what [Budget.Bytes] gave.
func ParseBudget(data []byte) Budget {
	field := func(i int) int64 { return int64(binary.LittleEndian.Uint64(data[8*i:])) }
	return Budget{Memory: field(0), Input: field(1), Result: field(2), Logs: field(3), Time: time.Duration(field(4))}
}
