// Package pattern matches regular expressions as package regexp does, several times as fast
// on ASCII text, by turning one that is used often into a table with one step for each byte.
package pattern

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync/atomic"
	"unicode/utf8"
)

// A Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	general *regexp.Regexp
	uses    atomic.Int64
	table   atomic.Pointer[table]
}

// Compile is regexp.Compile.
func Compile(expression string) (*Pattern, error) {
	general, err := regexp.Compile(expression)
	return &Pattern{general: general}, err
}

// Match reports whether text has a match anywhere.
func (p *Pattern) Match(text []byte) bool {
	const worthATable = 100 // A one-shot command never pays for it.
	if t := p.table.Load(); t != nil {
		if matched, known := t.match(text); known {
			return matched
		}
	} else if p.uses.Add(1) == worthATable {
		p.table.Store(newTable(p.general.String()))
	}
	return p.general.Match(text)
}

// A table is a deterministic automaton over ASCII. An empty one knows nothing.
type table []state

type state struct {
	next       [utf8.RuneSelf]uint8
	matchesEnd bool // The text matches if it ends here.
}

const mostStates = 256

func (t table) match(text []byte) (matched, known bool) {
	if len(t) == 0 {
		return false, false
	}
	at := &t[0]
	for _, b := range text {
		if b >= utf8.RuneSelf {
			return false, false
		}
		at = &t[at.next[b]]
	}
	return at.matchesEnd, true
}

// newTable follows the subset construction: a state is the set of instructions that could come next.
func newTable(expression string) *table {
	tree, _ := syntax.Parse(expression, syntax.Perl) // Package regexp has done both of these.
	program, _ := syntax.Compile(tree.Simplify())
	if slices.ContainsFunc(program.Inst, looksAtNeighbours) {
		return &table{}
	}
	var t table
	sets, numbers := [][]uint32{{uint32(program.Start)}}, map[string]int{}
	for at := syntax.EmptyBeginText; len(t) < len(sets); at = 0 {
		set := sets[len(t)]
		ready, matched := closure(program, set, at)
		var s state
		_, s.matchesEnd = closure(program, set, at|syntax.EmptyEndText)
		for b := range s.next {
			next := advance(program, ready, matched, rune(b))
			key := fmt.Sprint(next)
			if _, seen := numbers[key]; !seen {
				numbers[key], sets = len(sets), append(sets, next)
			}
			s.next[b] = uint8(numbers[key])
		}
		if t = append(t, s); len(sets) > mostStates {
			return &table{}
		}
	}
	return &t
}

// looksAtNeighbours finds \b and the anchors for lines, which the table does not model.
func looksAtNeighbours(inst syntax.Inst) bool {
	return inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^(syntax.EmptyBeginText|syntax.EmptyEndText) != 0
}

// closure follows what reads nothing, to the instructions that read a rune and to the one that matches.
func closure(program *syntax.Prog, set []uint32, at syntax.EmptyOp) (ready []uint32, matched bool) {
	seen := map[uint32]bool{}
	for pending := slices.Clone(set); len(pending) > 0; pending = pending[1:] {
		pc := pending[0]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return []uint32{pc}, true
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstNop, syntax.InstCapture:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^at == 0 {
				pending = append(pending, inst.Out)
			}
		case syntax.InstFail:
		default:
			ready = append(ready, pc)
		}
	}
	return ready, false
}

// advance reads r. A match, once found, stays found, and another may start at any byte.
func advance(program *syntax.Prog, ready []uint32, matched bool, r rune) []uint32 {
	if matched {
		return ready
	}
	next := []uint32{uint32(program.Start)}
	for _, pc := range ready {
		if inst := &program.Inst[pc]; inst.MatchRune(r) {
			next = append(next, inst.Out)
		}
	}
	slices.Sort(next)
	return slices.Compact(next)
}
