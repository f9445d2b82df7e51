package schema

import (
	"errors"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func marshal(value any) ([]byte, error) { return json.Marshal(value, options()) }

func unmarshal(data []byte, into any) error { return json.Unmarshal(data, into, options()) }

// options fill the library's gaps: it has no form for a duration, and rounds big integers in an any.
var options = sync.OnceValue(func() json.Options {
	return json.JoinOptions(
		json.Deterministic(true),
		json.WithMarshalers(json.MarshalToFunc(func(tokens *jsontext.Encoder, d time.Duration) error {
			return tokens.WriteToken(jsontext.String(d.String()))
		})),
		json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFromFunc(readDuration), json.UnmarshalFromFunc(readAnyNumber))),
	)
})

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
