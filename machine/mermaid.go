package machine

import (
	"fmt"
	"strings"
	"unicode"
)

// Mermaid draws the machine as a Mermaid state diagram, in the order of its definition.
func (m *Machine[S, E, D]) Mermaid() string {
	var diagram strings.Builder
	diagram.WriteString("stateDiagram-v2\n")
	// States go by number, since a name may be a keyword or hold spaces.
	for i, state := range m.states {
		fmt.Fprintf(&diagram, "    state \"%s\" as s%d\n", escape(string(state.Name)), i)
	}
	diagram.WriteString("    [*] --> s0\n")
	for i, state := range m.states {
		for _, t := range m.leaving[state.Name] {
			fmt.Fprintf(&diagram, "    s%d --> s%d: %s\n", i, m.indexOf[t.To], escape(t.caption(state)))
		}
		if state.Final {
			fmt.Fprintf(&diagram, "    s%d --> [*]\n", i)
		}
	}
	return diagram.String()
}

func (t Transition[S, E, D]) caption(from State[S, D]) string {
	caption := string(t.On)
	switch {
	case t.On == TimedOut:
		caption = fmt.Sprintf("(after %v)", from.Timeout)
	case t.On == Failed && from.Retry.Attempts > 1:
		caption = fmt.Sprintf("(failed, up to %d attempts)", from.Retry.Attempts)
	}
	switch {
	case t.Label != "":
		return caption + " if " + t.Label
	case t.Guard != nil || t.Err != nil:
		return caption + " (guarded)"
	}
	return caption
}

// escape writes whatever Mermaid might read as syntax as an entity code.
func escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" (),.", r) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
