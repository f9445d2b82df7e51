// Package drive starts a contender, sends it calls, checks every reply and measures what that cost. It needs Linux.
package drive

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json"
)

// A Call is a request in no particular protocol, and the check of its reply.
type Call struct {
	// Name is the operation. Without one, the call asks for the protocol's own list of operations.
	Name  string
	Input []byte
	Check Check
}

// A Reply is an answer without its protocol's envelope.
type Reply struct {
	Refused bool
	Body    []byte
}

// A Check says what is wrong with a reply.
type Check func(Reply) error

// JSON encodes a fixture, which cannot fail.
func JSON[T any](value T) []byte {
	encoded, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return encoded
}

// Gives expects a success with the same JSON as want, in any order and spelling.
func Gives[T any](want T) Check {
	encoded := JSON(want)
	return Satisfies(func(got any) error {
		var wanted any
		if err := json.Unmarshal(encoded, &wanted); err != nil || reflect.DeepEqual(got, wanted) {
			return err
		}
		return fmt.Errorf("want %.300s", encoded)
	})
}

// Satisfies expects a success whose body, read as a T, passes the test.
func Satisfies[T any](test func(T) error) Check { return expect(false, test) }

// Refuses expects a refusal whose body, read as a T, passes the test.
func Refuses[T any](test func(T) error) Check { return expect(true, test) }

func expect[T any](refused bool, test func(T) error) Check {
	return func(reply Reply) error {
		if reply.Refused != refused {
			return fmt.Errorf("refused is %t, want %t", reply.Refused, refused)
		}
		var body T
		if err := json.Unmarshal(reply.Body, &body); err != nil {
			return err
		}
		return test(body)
	}
}

// remembering skips a reply that equals the last good one, so that checking takes little CPU from the server.
func (check Check) remembering() Check {
	var good *Reply
	return func(reply Reply) error {
		if good != nil && reply.Refused == good.Refused && bytes.Equal(reply.Body, good.Body) {
			return nil
		}
		if err := check(reply); err != nil {
			return fmt.Errorf("wrong reply %.300s: %w", reply.Body, err)
		}
		good = &Reply{reply.Refused, bytes.Clone(reply.Body)}
		return nil
	}
}
