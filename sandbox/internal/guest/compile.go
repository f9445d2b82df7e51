//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"cmp"
	"strings"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
)

// programName is the program's file name in stack traces.
const programName = "<program>"

// A form is one way to read code. Its wrapping adds no line before the code, so lines keep their numbers.
type form struct {
	before, after string
	goal          engine.Goal
}

var (
	// asScript may await, and gives its last expression, but may not return.
	asScript = form{goal: engine.AsyncScript}
	// asBody may await and return. The brackets keep a stray "});" from ending it and starting a statement.
	asBody = form{before: "[async function () {", after: "\n}()][0]", goal: engine.Script}
	// asModule may export. It is made to export its main too.
	asModule = form{after: "\n;export const $main = () => main", goal: engine.Module}
	// asExpression is an object or a nameless function, which cannot start a statement.
	asExpression = form{before: "(", after: "\n)", goal: engine.AsyncScript}
)

func (f form) wrap(source string) string {
	if f == asExpression {
		source = strings.TrimRight(source, "; \t\r\n")
	}
	return f.before + source + f.after
}

// formsOf lists the forms to try, in order.
func formsOf(source string) []form {
	switch start := strings.TrimSpace(source); {
	case strings.HasPrefix(start, "{"):
		return []form{asExpression, asScript, asBody, asModule} // {a: 1} is also a block.
	case strings.Contains(source, "function"):
		return []form{asScript, asBody, asModule, asExpression}
	}
	return []form{asScript, asBody, asModule}
}

// A program is code that compiled in one of the forms.
type program struct {
	code   engine.Code
	form   form
	source string
	// sourceMap leads back to the code as sent, if that was TypeScript.
	sourceMap []byte
}

// A syntaxError is why one reading of the code failed.
type syntaxError struct {
	message string
	position
	// final means that no other reading can succeed.
	final bool
}

// furthest picks the error of the reading that understood more of the code.
func furthest(a, b *syntaxError) *syntaxError {
	if a == nil || cmp.Or(cmp.Compare(b.line, a.line), cmp.Compare(b.column, a.column)) > 0 {
		return b
	}
	return a
}

// compile finds how to read code, without running any of it.
func compile(vm *engine.VM, code string) (program, *syntaxError) {
	source := unwrap(code)
	if mayHaveTypeArguments(source) {
		if p, problem := compileTypeScript(vm, source); problem == nil {
			return p, nil
		}
	}
	p, problem := compileJavaScript(vm, source)
	if problem == nil || problem.final {
		return p, problem
	}
	p, problem = compileTypeScript(vm, source)
	if problem != nil && isImport(source, problem.line) {
		problem.message = "SyntaxError: import is not allowed. " + noImports
	}
	return p, problem
}

func isImport(source string, line int) bool {
	lines := strings.Split(source, "\n")
	return line >= 1 && line <= len(lines) && strings.HasPrefix(strings.TrimSpace(lines[line-1]), "import ")
}

func compileJavaScript(vm *engine.VM, source string) (program, *syntaxError) {
	var best *syntaxError
	for _, f := range formsOf(source) {
		code, err := vm.Compile(programName, f.wrap(source), f.goal)
		if err == nil {
			return program{code: code, form: f, source: source}, nil
		}
		message := err.Error()
		best = furthest(best, &syntaxError{message: message, position: positionOf(vm.Exception(err))})
		// An import parses, and then finds no module. What is too deep for the engine would crash esbuild.
		if advised := withAdvice(message); advised != message || strings.HasSuffix(message, "stack overflow") {
			return program{}, &syntaxError{message: advised, position: best.position, final: true}
		}
	}
	return program{}, best
}

// compiles reports whether source is valid in the given form.
func compiles(vm *engine.VM, f form, source string) bool {
	_, err := vm.Compile(programName, f.wrap(source), f.goal)
	return err == nil
}

// unwrap blanks a Markdown fence around the whole code, and a #! line. Lines keep their numbers.
func unwrap(code string) string {
	code = unfence(code)
	if start := strings.TrimSpace(code); strings.HasPrefix(start, "#!") {
		return strings.Replace(code, "#!", "//", 1)
	}
	return code
}

func unfence(code string) string {
	block := strings.TrimSpace(code)
	for _, mark := range []string{"`", "~"} {
		fence := block[:len(block)-len(strings.TrimLeft(block, mark))]
		inside, closed := strings.CutSuffix(block[len(fence):], fence)
		if len(fence) < 3 || !closed {
			continue
		}
		// The rest of the opening line names the language, unless the code is all on that line.
		if language, _, found := strings.Cut(inside, "\n"); found && !strings.ContainsAny(language, "(;") {
			inside = inside[len(language):]
		}
		blankLines, _, _ := strings.Cut(code, fence)
		return blankLines + inside
	}
	return code
}
