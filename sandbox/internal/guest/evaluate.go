//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"strings"
	"unicode/utf8"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
)

// evaluate runs p and returns its result, which may still hold promises.
func (g *guest) evaluate(p program) (engine.Value, error) {
	outcome, err := g.awaited(p.code.Run())
	switch {
	case err != nil || p.form == asBody:
		return outcome, err
	case p.form == asModule:
		return g.moduleResult(p)
	}
	return g.scriptResult(p, outcome.Get("value"))
}

// scriptResult starts from the value of the expression that ran last. Declarations and blocks may
// follow that one, and then it is no result, unless it is a promise, as in main(); function main() {}.
func (g *guest) scriptResult(p program, last engine.Value) (engine.Value, error) {
	if !last.IsUndefined() && !last.IsPromise() && !g.endsInExpression(p) {
		last = g.vm.Undefined()
	}
	if last.IsFunction() {
		return g.awaited(last.Call())
	}
	last, err := g.await(last)
	if err != nil {
		return last, err
	}
	return g.callIfUnused(p, g.entryPoint(p), last)
}

// endsInExpression asks the engine whether p, cut before its closing semicolon, could go on with a comma.
func (g *guest) endsInExpression(p program) bool {
	if p.form == asExpression {
		return true
	}
	// Comments after the closing semicolon may hold a few more.
	const tries = 16
	for end, try := len(p.source), 0; end >= 0 && try < tries; try++ {
		rest := strings.TrimLeft(p.source[end:], "; \t\r\n")
		if g.onlyComments(rest) && compiles(g.vm, asScript, p.source[:end]+"\n, 0") {
			return true
		}
		end = strings.LastIndexByte(p.source[:end], ';')
	}
	return false
}

func (g *guest) onlyComments(source string) bool {
	return compiles(g.vm, form{before: "switch (0) {", after: "\n}"}, source)
}

func (g *guest) awaited(v engine.Value, err error) (engine.Value, error) {
	if err != nil {
		return v, err
	}
	return g.await(v)
}

// An entry is a function that the program may have left for us to call.
type entry struct {
	name     string
	function engine.Value
}

func (g *guest) moduleResult(p program) (engine.Value, error) {
	exports, err := p.code.Exports()
	if err != nil {
		return exports, err
	}
	exported := exports.Get("default")
	if exported.IsFunction() {
		return g.callIfUnused(p, entry{exported.Get("name").String(), exported}, g.vm.Undefined())
	}
	if !exported.IsUndefined() {
		return exported, nil
	}
	main, _ := exports.Get("$main").Call() // Undefined, if there is none.
	return g.callIfUnused(p, entry{"main", main}, exported)
}

// entryPoint finds a script's main, or the function that is the whole script.
func (g *guest) entryPoint(p program) entry {
	for _, name := range candidates(p.source) {
		function, _ := g.vm.Eval("entry", name) // Undefined, if there is none.
		if function.IsFunction() && (name == "main" || g.isAllOf(p, function)) {
			return entry{name, function}
		}
	}
	return entry{function: g.vm.Undefined()}
}

// candidates lists the names that an entry point could have: main, and the word after each of
// the first few "function"s, since a comment above the real one may hold that word too.
func candidates(source string) []string {
	var names []string
	if strings.Contains(source, "main") {
		names = append(names, "main")
	}
	for _, rest := range strings.SplitN(source, "function ", 5)[1:] {
		name, _, _ := strings.Cut(rest, "(")
		if name = strings.TrimSpace(name); engine.IsIdentifier(name) {
			names = append(names, name)
		}
	}
	return names
}

// isAllOf reports whether p holds nothing but the function and comments.
func (g *guest) isAllOf(p program, function engine.Value) bool {
	before, after, found := strings.Cut(p.source, function.Source())
	return found && g.onlyComments(before+strings.TrimPrefix(after, ";"))
}

// callIfUnused calls e unless the program may have done so itself. If that gives nothing, the result is otherwise.
func (g *guest) callIfUnused(p program, e entry, otherwise engine.Value) (engine.Value, error) {
	if !e.function.IsFunction() || g.uses(p, e) {
		return otherwise, nil
	}
	result, err := g.awaited(e.function.Call())
	if err == nil && result.IsUndefined() {
		return otherwise, nil
	}
	return result, err
}

// uses reports whether p refers to e, other than to declare or export it or from inside it.
//
// The engine decides. In a copy that never runs, each mention becomes a reserved word, which
// still compiles in a comment, a string or a property name, and nowhere else.
func (g *guest) uses(p program, e entry) bool {
	if !engine.IsIdentifier(e.name) || e.name == "default" {
		return false
	}
	own := e.function.Source()
	before, after, found := strings.Cut(p.source, own)
	if !found {
		own = ""
	}
	probe := reserve(before, e.name) + own + reserve(after, e.name)
	return probe != p.source && !compiles(g.vm, p.form, probe)
}

func reserve(source, name string) string {
	var probe strings.Builder
	for {
		before, after, found := strings.Cut(source, name)
		probe.WriteString(before)
		switch {
		case !found:
			return probe.String()
		case isMention(probe.String(), after):
			probe.WriteString("enum")
		default:
			probe.WriteString(name)
		}
		source = after
	}
}

// isMention reports whether a name between the two texts is a whole word that neither declares nor exports.
func isMention(before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	if engine.InIdentifier(previous) || engine.InIdentifier(next) {
		return false
	}
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	declares := strings.HasPrefix(after, "=") && !strings.HasPrefix(after, "==")
	list, inList := strings.CutSuffix(before, "{")
	exports := strings.HasPrefix(after, "as ") || inList && strings.HasSuffix(strings.TrimSpace(list), "export") ||
		strings.HasSuffix(before, "export default") && !strings.HasPrefix(after, "(")
	return !declares && !exports
}
