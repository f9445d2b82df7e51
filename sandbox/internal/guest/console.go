//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"strconv"
	"strings"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
	"github.com/ratstack/ratstack/sandbox/internal/wire"
)

// logValues is host.log(level, values).
func (g *guest) logValues(args []engine.Value) (engine.Value, error) {
	var words []string
	room := g.budget.Logs - g.logBytes
	count := int(args[1].Get("length").Float())
	for i := 0; i < count && room >= 0; i++ {
		value := args[1].Get(strconv.Itoa(i))
		word := describe(value, int(room))
		value.Free()
		words, room = append(words, word), room-int64(len(word))
	}
	g.log(args[0].String() + ": " + strings.Join(substitute(words), " "))
	return g.vm.Undefined(), nil
}

// log sends a line at once, so that it survives a kill. One byte past the budget makes the host mark the cut.
func (g *guest) log(line string) {
	room := g.budget.Logs - g.logBytes
	if room < 0 {
		return
	}
	if int64(len(line)) > room {
		line = line[:room+1]
	}
	g.logBytes += int64(len(line))
	g.send(wire.Frame{Kind: wire.Log, Text: line})
}

// logUnhandled reports rejections that a program with a result did not handle. They do not fail it,
// since whether a reply arrives before the end or is canceled by it is a matter of chance.
func (g *guest) logUnhandled() {
	for _, reason := range g.vm.Unhandled() {
		g.log("error: Uncaught (in promise) " + describe(reason, maxMessage))
	}
}

// substitute fills the first word's %s and its kin with the words after it.
func substitute(words []string) []string {
	if len(words) < 2 {
		return words
	}
	var filled strings.Builder
	format, rest := words[0], words[1:]
	for i := 0; i < len(format); i++ {
		if format[i] == '%' && i+1 < len(format) && len(rest) > 0 && strings.IndexByte("sdifoOj", format[i+1]) >= 0 {
			filled.WriteString(rest[0])
			rest, i = rest[1:], i+1
		} else {
			filled.WriteByte(format[i])
		}
	}
	return append([]string{filled.String()}, rest...)
}

// describe shows any value to a reader, in about limit bytes at most.
func describe(v engine.Value, limit int) string {
	switch {
	case v.IsString():
		return v.Prefix(limit)
	case v.IsError():
		return describeError(v, limit)
	}
	text, err := engine.Encoding{Limit: limit, Lenient: true}.Encode(v)
	if err != nil {
		return "[unreadable: " + err.Error() + "]"
	}
	return string(text)
}

// describeError adds the errors that v wraps. They share a shrinking limit, which also ends a cycle.
func describeError(v engine.Value, limit int) string {
	text := withAdvice(v.Prefix(limit))
	wraps := func(label string, inner engine.Value) {
		defer inner.Free()
		if room := min(limit-len(text), maxMessage) / 2; !inner.IsUndefined() && room > len(label) {
			text += " [" + label + ": " + describe(inner, room) + "]"
		}
	}
	const maxErrors = 10
	errors := v.Get("errors")
	defer errors.Free()
	for i := 0; i < maxErrors && !errors.IsString() && float64(i) < errors.Get("length").Float(); i++ {
		wraps("error "+strconv.Itoa(i+1), errors.Get(strconv.Itoa(i)))
	}
	wraps("cause", v.Get("cause"))
	return text
}
