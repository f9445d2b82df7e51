//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"strings"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
)

// A statement is the last one of a program, which decides what its result is.
type statement struct {
	start int
	text  string // With the comments after it. Empty if it was not found.
	kind  statementKind
}

type statementKind int

const (
	unknown     statementKind = iota // It was not found.
	valueless                        // A loop, a block or a declaration.
	returning                        // A return.
	branching                        // An if, try or switch, whose value is that of the branch taken.
	hoisted                          // A function declaration, which may follow its use.
	expression                       // An expression.
	unbracketed                      // An object or a lone function, which is an expression only after an operator.
)

// lastStatement finds the last place where source splits into two parts that each compile.
// The engine keeps no syntax tree, and asking it is safer than a second parser.
func lastStatement(vm *engine.VM, source string) statement {
	// Brackets may be in strings, so a count of them rules a place out only once compiling has cost too much.
	const cheapBytes, maxBytes = 16 << 10, 1 << 20
	for end, unopened, tried := len(source), 0, 0; end >= 0 && tried < maxBytes; {
		previous := end
		end = lastBreak(source[:end])
		unopened += unopenedBrackets(source[max(end, 0):previous])
		text := strings.TrimLeft(source[end+1:], " \t\r")
		isInner := end >= 0 && unopened != unopenedBrackets(source[end:end+1])
		if text == "" || strings.IndexByte("\n;,)]}", text[0]) >= 0 || isInner && tried > cheapBytes {
			continue
		}
		s := statement{start: len(source) - len(text), text: text}
		// Most programs end so, and need no compiling.
		if firstWord(text) == "return" && !isInner {
			s.kind = returning
			return s
		}
		tried += len(text)
		hasValue := isExpression(vm, text)
		if !hasValue && (onlyComments(vm, text) || !compiles(vm, asBody, text)) {
			continue
		}
		tried += s.start
		if before := source[:s.start]; startsStatement(vm, before, text) {
			s.kind = kindOf(vm, before, text, hasValue)
			return s
		}
	}
	return statement{}
}

// lastBreak returns the index of the last byte after which a statement might start, or -1.
func lastBreak(source string) int {
	i := strings.LastIndexAny(source, "\n;}/")
	for i >= 0 && source[i] == '/' && !strings.HasSuffix(source[:i], "*") {
		i = strings.LastIndexAny(source[:i], "\n;}/")
	}
	return i
}

func unopenedBrackets(text string) (count int) {
	for _, pair := range []string{"()", "[]", "{}"} {
		count += strings.Count(text, pair[1:]) - strings.Count(text, pair[:1])
	}
	return count
}

// startsStatement reports whether text, after before, is neither in a comment nor the rest of a statement.
func startsStatement(vm *engine.VM, before, text string) bool {
	complete := func(source string) bool {
		return compiles(vm, asBody, source) || mayBeModule(source) && compiles(vm, asModule, source)
	}
	line := before[strings.LastIndexByte(before, '\n')+1:]
	switch {
	case before == "":
		return true
	case !complete(before), strings.Contains(line, "//") && complete(before+"@"):
		return false
	}
	return strings.IndexByte("([`+-/", text[0]) < 0 || !complete(before+"\n* 0")
}

func kindOf(vm *engine.VM, before, text string, hasValue bool) statementKind {
	switch word := firstWord(text); {
	case word == "if" || word == "try" || word == "switch":
		return branching
	case word == "class" || !hasValue:
		return valueless
	case text[0] == '{', isFunction(text) && onlyComments(vm, before):
		return unbracketed
	case isFunction(text):
		return hoisted
	}
	return expression
}

// assigns reports whether s is an assignment, which unlike other expressions cannot follow an operator.
// Nor can an arrow function, so it needs the value that s gave.
func (s statement) assigns(vm *engine.VM, function engine.Value) bool {
	before, _, found := strings.Cut(s.text, function.Source())
	isArrow := found && onlyComments(vm, before)
	return !isArrow && !isExpression(vm, "0 || "+s.text)
}

// isExpression reports whether text is one expression, with at most a semicolon and comments after it.
func isExpression(vm *engine.VM, text string) bool {
	return compiles(vm, asBody, "if (0) throw "+strings.TrimRight(text, "; \t\r\n")+"\nelse;")
}

func onlyComments(vm *engine.VM, text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || text[0] == '/' && compiles(vm, form{before: "switch (0) {", after: "\n}"}, text)
}

func isFunction(text string) bool {
	return firstWord(strings.TrimSpace(strings.TrimPrefix(text, "async "))) == "function"
}

func firstWord(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, engine.InIdentifier))]
}
