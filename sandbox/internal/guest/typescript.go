//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"bytes"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
)

// asExpression lets esbuild read an object or a nameless function, which cannot start a statement.
var asExpression = form{before: "(", after: "\n)"}

// namelessFunction is esbuild's error for one that starts a statement.
const namelessFunction = `SyntaxError: Expected identifier but found "("`

// compileTypeScript has esbuild strip the types, and compiles what is left.
func compileTypeScript(vm *engine.VM, source string) (program, *syntaxError) {
	stripped, problem := readTypeScript(markLastObject(source))
	if problem != nil {
		return program{}, problem
	}
	p, problem := compileJavaScript(vm, string(stripped.Code))
	p.sourceMap = stripped.Map
	if problem != nil {
		problem.line = p.lineAsSent(problem.position)
	}
	return p, problem
}

// markLastObject keeps esbuild from reading an object on the last lines as a block.
func markLastObject(source string) string {
	start := strings.LastIndex(source, "\n{") + 1
	parses := func(text string) bool { return len(stripTypes(asBody.wrap(text)).Errors) == 0 }
	if start > 0 && parses("throw "+source[start:]) && parses(source[:start]) {
		return source[:start] + ";0, " + source[start:]
	}
	return source
}

// readTypeScript tries each form. The error is the bare code's where it can be, since that quotes no wrapping.
func readTypeScript(source string) (api.TransformResult, *syntaxError) {
	start := strings.TrimSpace(source)
	isObject := strings.HasPrefix(start, "{")
	script := stripTypes(source) // esbuild reads a script and a module alike.
	if len(script.Errors) == 0 && !isObject {
		return script, nil
	}
	expression := stripTypes(asExpression.wrap(strings.TrimRight(source, "; \t\r\n")))
	if len(expression.Errors) == 0 {
		return expression, nil
	}
	if len(script.Errors) == 0 {
		return script, nil
	}
	problem := errorIn(source, form{}, script.Errors)
	body := stripTypes(asBody.wrap(source))
	switch {
	case len(body.Errors) == 0:
		body.Code = withoutBodyWrapping(body.Code)
		return body, nil
	case problem.line == 0:
		problem = errorIn(source, asBody, body.Errors)
	case isObject || strings.HasPrefix(problem.message, namelessFunction):
		problem = furthest(problem, errorIn(source, asExpression, expression.Errors))
	}
	return script, problem
}

// withoutBodyWrapping takes asBody off again as esbuild prints it, and keeps the lines of the source map.
func withoutBodyWrapping(code []byte) []byte {
	helpers, rest, _ := bytes.Cut(code, []byte("[async function($end) {"))
	return slices.Concat(helpers, bytes.TrimSuffix(rest, []byte("}][0];\n")))
}

func stripTypes(source string) api.TransformResult {
	return api.Transform(source, api.TransformOptions{
		Loader:         api.LoaderTS,
		Target:         api.ES2023,
		Charset:        api.CharsetUTF8,
		Sourcemap:      api.SourceMapExternal,
		SourcesContent: api.SourcesContentExclude,
		LogLevel:       api.LogLevelSilent,
	})
}

// errorIn returns the first error that is the code's fault rather than the form's.
func errorIn(source string, f form, errors []api.Message) *syntaxError {
	for _, e := range errors {
		if e.Location == nil || strings.HasPrefix(e.Text, "Top-level return") {
			continue
		}
		at := position{line: e.Location.Line, column: e.Location.Column + 1}
		if at.line > lastLine(source) || strings.HasSuffix(e.Text, "end of file") {
			return &syntaxError{
				message:  "SyntaxError: The code ends too soon. Look for a bracket, a comment or a statement that is left open.",
				position: position{line: lastLine(source), column: len(source) + 1},
			}
		}
		if at.line == 1 {
			at.column -= len(f.before)
		}
		return &syntaxError{message: "SyntaxError: " + e.Text, position: at}
	}
	return &syntaxError{message: "SyntaxError: " + errors[0].Text}
}

// lineAsSent translates a position in the compiled source.
func (p program) lineAsSent(at position) int {
	if p.sourceMap == nil || at.line == 0 {
		return at.line
	}
	lines, err := sourcemap.Parse("", p.sourceMap)
	if err != nil {
		return 0
	}
	if at.line == 1 {
		at.column -= len(p.form.before)
	}
	_, _, line, _, _ := lines.Source(at.line, max(at.column-1, 0))
	return line
}
