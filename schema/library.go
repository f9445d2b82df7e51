package schema

import (
	"errors"
	"math"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func marshal(value any) ([]byte, error) { return json.Marshal(value, options()) }

func unmarshal(data []byte, into any) error { return json.Unmarshal(data, into, options()) }

// options fill the library's gaps: it has no form for a duration,
// rounds big integers in an any, and writes big floats as if they were integers.
var options = sync.OnceValue(func() json.Options {
	return json.JoinOptions(
		json.Deterministic(true),
		json.WithMarshalers(json.JoinMarshalers(json.MarshalToFunc(writeDuration), json.MarshalToFunc(writeBigFloat))),
		json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(readDuration), json.UnmarshalFromFunc(readAnyNumber))),
	)
})

func writeDuration(tokens *jsontext.Encoder, d time.Duration) error {
	return tokens.WriteToken(jsontext.String(d.String()))
}

func writeBigFloat(tokens *jsontext.Encoder, f float64) error {
	kind, written := tokens.StackIndex(tokens.StackDepth())
	if isKey := kind == '{' && written%2 == 0; isKey || !(maxSafe < math.Abs(f) && math.Abs(f) < 1e21) { // From there on it has an exponent.
		return errors.ErrUnsupported
	}
	return tokens.WriteValue(append(jsontext.AppendFloat(nil, f, 64), ".0"...))
}

func readDuration(tokens *jsontext.Decoder, into *time.Duration) error {
	token, err := tokens.ReadToken()
	if err == nil && token.Kind() != 'n' {
		*into, err = time.ParseDuration(token.String())
	}
	return err
}

func readAnyNumber(tokens *jsontext.Decoder, into *any) error {
	if tokens.PeekKind() != '0' {
		return errors.ErrUnsupported
	}
	literal, err := tokens.ReadValue()
	if err == nil {
		*into, err = exactNumber(literal)
	}
	return err
}
