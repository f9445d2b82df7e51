//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
)

// mayHaveTypeArguments spots new Set<string>(names), which JavaScript would accept as two comparisons.
// It only chooses which compiler goes first.
func mayHaveTypeArguments(source string) bool {
	return strings.Contains(source, "<") && strings.Count(source, ">(") > strings.Count(source, "=>(")
}

// compileTypeScript has esbuild strip the types, and compiles what is left.
func compileTypeScript(vm *engine.VM, source string) (program, *syntaxError) {
	var best *syntaxError
	for _, f := range formsOf(source) {
		if f == asModule {
			continue // esbuild reads a script and a module alike.
		}
		stripped := stripTypes(f.wrap(source))
		if len(stripped.Errors) > 0 {
			best = furthest(best, errorIn(f, stripped.Errors))
			continue
		}
		p, problem := compileJavaScript(vm, string(stripped.Code))
		p.sourceMap = stripped.Map
		if problem != nil {
			problem.line = p.lineAsSent(problem.position)
		}
		return p, problem
	}
	return program{}, best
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
func errorIn(f form, errors []api.Message) *syntaxError {
	for _, e := range errors {
		if e.Location == nil || strings.HasPrefix(e.Text, "Top-level return") {
			continue
		}
		at := position{line: e.Location.Line, column: e.Location.Column + 1}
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
