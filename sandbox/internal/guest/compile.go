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
	asBody = form{before: "[async function ($end) {", after: "\n}][0]", goal: engine.Script}
	// asModule may export. It is made to export its main and its last expression too.
	asModule = form{after: "\nexport const $main = " + mainIfAny + "; export var $last", goal: engine.Module}
)

const (
	mainIfAny = `typeof main == "function" && main`
	// reachEnd tells a body's last expression from a return, and hands over its main.
	reachEnd = "$end.main = " + mainIfAny
)

func (f form) wrap(source string) string { return f.before + source + f.after }

// capture makes source, in form f, give the value of its last statement. It adds no line before the end.
func (f form) capture(source string, last statement) string {
	insert := func(text string) string { return source[:last.start] + text + last.text }
	switch hasValue := last.kind == expression || last.kind == unbracketed; {
	case f == asScript && last.kind == unbracketed:
		return insert(";0, ")
	case f == asModule && hasValue:
		return insert(";var $last = ")
	case f == asBody && hasValue:
		return insert(";return " + reachEnd + ", ")
	case f == asBody && last.kind != returning:
		return source + "\nconst $main = " + reachEnd // Only a declaration cannot complete a dangling if.
	}
	return source
}

func mayBeModule(source string) bool {
	return strings.Contains(source, "export") || strings.Contains(source, "import")
}

// A program is code that compiled in one of the forms.
type program struct {
	code   engine.Code
	form   form
	source string // As compiled, without the form's wrapping.
	last   statement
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
	if problem := leftoverMarkdown(source); problem != nil {
		return program{}, problem
	}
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
	last := lastStatement(vm, source)
	forms := []form{asScript, asBody, asModule}
	// Where no text, comment or function can hold the return, it is a body's, and a failed compile is saved.
	if last.kind == returning && !strings.ContainsAny(source[:last.start], "'\"`/{") {
		forms = forms[1:]
	}
	for _, f := range forms {
		captured := f.capture(source, last)
		code, err := vm.Compile(programName, f.wrap(captured), f.goal)
		if err != nil && f == asModule && captured != source { // A variable cannot take a(), b().
			captured = source
			code, err = vm.Compile(programName, f.wrap(captured), f.goal)
		}
		if err == nil {
			return program{code: code, form: f, source: captured, last: last}, nil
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
	code, err := vm.Compile(programName, f.wrap(source), f.goal)
	if err != nil {
		vm.Exception(err).Free()
		return false
	}
	code.Discard()
	return true
}

// lastLine is the number of the last line that is not blank.
func lastLine(source string) int {
	return strings.Count(strings.TrimRight(source, " \t\r\n"), "\n") + 1
}
