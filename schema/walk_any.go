package schema

import (
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// anything reads a value of no fixed kind. Without keep it returns nil.
func (w *walker) anything(keep bool) (value any) {
	switch next := w.Peek(); next {
	case '{':
		value = w.anyObject(keep)
	case '[':
		value = w.anyList(keep)
	case '"':
		text, _ := w.text()
		if w.printing > 0 {
			w.print = printOfText(text)
		}
		if keep {
			value = string(text)
		}
	case '0':
		value = w.anyNumber(keep)
	default:
		w.Scalar()
		w.print = fingerprint{}.as(next)
		if next != 'n' {
			value = next == 't'
		}
	}
	if !keep {
		return nil
	}
	return value
}

func (w *walker) anyObject(keep bool) map[string]any {
	object := map[string]any{}
	var whole fingerprint
	for w.Open(); w.More('}'); w.leave() {
		key, ok := w.key()
		if _, repeated := object[string(key)]; ok && repeated {
			w.refuse(duplicateKey)
		} else if ok {
			object[string(key)] = w.anything(keep)
			whole = w.withMember(whole, key)
		}
	}
	w.print = whole.as('{')
	return object
}

func (w *walker) anyList(keep bool) []any {
	list := []any{}
	var whole fingerprint
	w.Open()
	for i := 0; w.More(']'); i++ {
		w.enter(nil, i)
		if item := w.anything(keep); keep {
			list = append(list, item)
		}
		w.leave()
		whole = w.withItem(whole)
	}
	w.print = whole.as('[')
	return list
}

func (w *walker) anyNumber(keep bool) any {
	literal := w.Scalar()
	if w.printing > 0 {
		w.print = printOf(parseDecimal(literal))
	}
	if !keep {
		return nil
	}
	number, err := exactNumber(literal)
	if err != nil {
		w.problem("must be within the range of a 64-bit float")
	}
	return number
}

// exactNumber is a number as an `any` holds it: a float64, unless that would round an integer.
// Then it is an int64, a uint64 or, past those, the literal itself.
func exactNumber(literal jsontext.Value) (any, error) {
	if !isBigInteger(literal) {
		return strconv.ParseFloat(string(literal), 64)
	}
	switch n, err := parseInteger(literal); {
	case err == nil && (n.abs <= math.MaxInt64 || n.negative && n.abs == -math.MinInt64):
		return n.int64(), nil
	case err == nil && !n.negative:
		return n.abs, nil
	}
	return literal.Clone(), nil
}
