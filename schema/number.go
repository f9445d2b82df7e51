package schema

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// maxSafe is the last integer before float64, and so JavaScript, starts to confuse neighbours.
const maxSafe = 1<<53 - 1

// An integer holds any int64 or uint64. Zero is never negative.
type integer struct {
	negative bool
	abs      uint64
}

func integerOf(n int64) integer {
	if n < 0 {
		return integer{true, -uint64(n)}
	}
	return integer{false, uint64(n)}
}

func (a integer) compare(b integer) int {
	switch {
	case a.negative && b.negative:
		return cmp.Compare(b.abs, a.abs)
	case a.negative:
		return -1
	case b.negative:
		return +1
	}
	return cmp.Compare(a.abs, b.abs)
}

func (a integer) int64() int64 {
	if a.negative {
		return -int64(a.abs)
	}
	return int64(a.abs)
}

func (a integer) String() string {
	if a.negative {
		return "-" + strconv.FormatUint(a.abs, 10)
	}
	return strconv.FormatUint(a.abs, 10)
}

// A decimal is a JSON number in a form that equal numbers share: digits × 10^exponent,
// with no zero at either end of the digits.
type decimal struct {
	negative bool
	digits   string
	exponent int
}

func parseDecimal(literal []byte) decimal {
	unsigned, negative := strings.CutPrefix(strings.ToLower(string(literal)), "-")
	mantissa, power, _ := strings.Cut(unsigned, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	exponent, _ := strconv.ParseInt(power, 10, 30) // 0 when absent, and clamped when absurd.
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	if digits == "" {
		return decimal{}
	}
	return decimal{negative, digits, int(exponent) - len(fraction) + len(padded) - len(digits)}
}

var (
	errFraction = errors.New("must be an integer")
	errRange    = errors.New("out of range")
)

// parseInteger reads a JSON number exactly, so 2.0 and 2e3 count and nothing is rounded.
func parseInteger(literal []byte) (integer, error) {
	if n, ok := parseShortInteger(literal); ok {
		return n, nil
	}
	d := parseDecimal(literal)
	if d.exponent < 0 {
		return integer{}, errFraction
	}
	if len(d.digits)+d.exponent > len("18446744073709551615") {
		return integer{}, errRange
	}
	abs, err := strconv.ParseUint("0"+d.digits+strings.Repeat("0", d.exponent), 10, 64)
	if err != nil {
		return integer{}, errRange
	}
	return integer{d.negative, abs}, nil
}

// parseShortInteger reads the usual case, plain digits too few to overflow, without allocating.
func parseShortInteger(literal []byte) (n integer, ok bool) {
	digits, negative := literal, literal[0] == '-'
	if negative {
		digits = literal[1:]
	}
	for _, digit := range digits {
		if digit < '0' || digit > '9' {
			return integer{}, false
		}
		n.abs = n.abs*10 + uint64(digit-'0')
	}
	n.negative = negative && n.abs != 0
	return n, len(digits) <= 18
}

// isBigInteger reports whether a literal is written as an integer that a float64 may round.
func isBigInteger(literal []byte) bool {
	if len(literal) < len("9007199254740992") || bytes.ContainsAny(literal, ".eE") {
		return false
	}
	n, err := parseInteger(literal)
	return err != nil || n.abs > maxSafe
}

func (s *Schema) isNumber() bool {
	return s.form == formInt || s.form == formUint || s.form == formFloat
}

// measureNumber reads a JSON number as the Go type would hold it. Its error is a problem's message.
func (s *Schema) measureNumber(m *measure, literal []byte) (err error) {
	m.text, m.integer, m.float = literal, integer{}, 0
	if s.form == formFloat {
		if m.float, err = strconv.ParseFloat(string(literal), s.goType.Bits()); err != nil {
			return fmt.Errorf("must be within the range of a %d-bit float", s.goType.Bits())
		}
		return nil
	}
	m.integer, err = parseInteger(literal)
	if err != nil && errors.Is(err, errRange) || m.integer.compare(s.lowest) < 0 || m.integer.compare(s.highest) > 0 {
		return fmt.Errorf("must be between %s and %s", s.lowest, s.highest)
	}
	return err
}

// measureLiteral reads a number from a tag.
func (s *Schema) measureLiteral(text string) (measure, error) {
	if !s.isNumber() {
		return measure{}, fmt.Errorf("it is for a number, which %s is not; remove it, or give the struct a Check method", s.goType)
	}
	if literal := jsontext.Value(text); !literal.IsValid() || literal.Kind() != '0' || text != strings.TrimSpace(text) {
		return measure{}, fmt.Errorf("%q is not a number; write it as in JSON", text)
	}
	var m measure
	if err := s.measureNumber(&m, []byte(text)); err != nil {
		return m, fmt.Errorf("%s %w", text, err)
	}
	return m, nil
}

// compare orders two numbers of one schema, which leaves either both integers or both floats zero.
func (m *measure) compare(other *measure) int {
	if m.float != other.float {
		return cmp.Compare(m.float, other.float)
	}
	return m.integer.compare(other.integer)
}

type numberKey struct {
	integer integer
	float   float64
}

func (m *measure) key() numberKey { return numberKey{m.integer, m.float} }

var quotedGrammars = sync.OnceValue(func() map[form]*regexp.Regexp {
	return map[form]*regexp.Regexp{
		formUint:  regexp.MustCompile(`^(0|[1-9][0-9]*)$`),
		formInt:   regexp.MustCompile(`^-?(0|[1-9][0-9]*)$`),
		formFloat: regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`),
	}
})

// quote makes a number travel inside a string, as a map key or with the string option.
func (s *Schema) quote() { s.quoted = quotedGrammars()[s.form] }
