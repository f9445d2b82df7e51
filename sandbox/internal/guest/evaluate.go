//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"slices"
	"strings"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
)

// An ending is what a program that reached its end left behind. Each may be undefined.
type ending struct{ last, exported, main engine.Value }

// evaluate runs the program and returns its result, which may still hold promises.
func (g *guest) evaluate() (engine.Value, error) {
	p, depth := g.program, 1
	if p.form == asBody {
		depth++ // The wrapper is not one of the program's functions.
	}
	var err error
	if g.watch, err = p.code.Watch(depth); err != nil {
		return engine.Value{}, err
	}
	outcome, err := g.awaited(p.code.Run())
	switch {
	case err != nil:
		return outcome, err
	case p.form == asBody:
		return g.bodyResult(outcome)
	case p.form == asModule:
		return g.moduleResult()
	}
	return g.scriptResult(outcome.Get("value"))
}

func (g *guest) bodyResult(body engine.Value) (engine.Value, error) {
	end := g.vm.Object()
	value, err := g.awaited(body.Call(end))
	if err != nil || end.Get("main").IsUndefined() { // It returned before its end.
		return value, err
	}
	return g.conclude(ending{last: value, exported: g.vm.Undefined(), main: end.Get("main")})
}

func (g *guest) moduleResult() (engine.Value, error) {
	exports, err := g.program.code.Exports()
	if err != nil {
		return exports, err
	}
	return g.conclude(ending{last: exports.Get("$last"), exported: exports.Get("default"), main: exports.Get("$main")})
}

// scriptResult starts from the value of the expression that ran last. After a loop or a declaration
// that is no result, unless it is a promise, as in main(); function main() {}.
func (g *guest) scriptResult(last engine.Value) (engine.Value, error) {
	end := ending{last: last, exported: g.vm.Undefined(), main: g.vm.Undefined()}
	if kind := g.program.last.kind; kind == valueless || kind == hoisted && !last.IsPromise() {
		end.last = g.vm.Undefined()
	}
	if strings.Contains(g.program.source, "main") {
		end.main, _ = g.vm.Eval("entry", "main") // Undefined, if there is none.
	}
	return g.conclude(end)
}

// conclude calls the function that the program left to be called, if any, and picks the result.
func (g *guest) conclude(end ending) (engine.Value, error) {
	last, entry, asked := end.last, end.main, false
	switch {
	case end.exported.IsFunction():
		entry = end.exported
	case !end.exported.IsUndefined():
		return g.await(end.exported)
	case last.IsFunction() && g.program.last.kind != branching && !g.program.last.assigns(g.vm, last):
		entry, asked = last, true
	}
	if last.IsFunction() {
		last = g.vm.Undefined()
	}
	last, err := g.await(last)
	if err != nil || !entry.IsFunction() || g.watch.MayHaveRun(entry) || !asked && g.holdsCallOf(entry) {
		return last, err
	}
	// What is under way may yet call it, as in setTimeout(main).
	if err := g.drain(); err != nil || g.watch.MayHaveRun(entry) {
		return last, err
	}
	result, err := g.awaited(entry.Call(g.argumentsFor(entry)...))
	if err == nil && result.IsUndefined() {
		return last, nil
	}
	return result, err
}

// holdsCallOf reports whether the program chooses when to call function, as in if (!dryRun) main().
// In a copy that never runs, each call names a reserved word, which compiles only in text or after a dot.
func (g *guest) holdsCallOf(function engine.Value) bool {
	p, name, own := g.program, function.Get("name").String(), function.Source()
	before, after, found := strings.Cut(p.source, own)
	if !found || !engine.IsIdentifier(name) {
		return false
	}
	reserve := strings.NewReplacer(" "+name+"(", " enum(", "\t"+name+"(", " enum(", "\n"+name+"(", "\nenum(",
		"{"+name+"(", "{enum(", ")"+name+"(", ")enum(", "("+name+"(", "(enum(").Replace
	probe := reserve(before) + own + reserve(after)
	return probe != p.source && !compiles(g.vm, p.form, probe)
}

// argumentsFor gives tools to a function that asks for them, as (tools) or as ({tools}).
func (g *guest) argumentsFor(function engine.Value) []engine.Value {
	head, _, _ := strings.Cut(function.Source(), "=>")
	head, _, _ = strings.Cut(head, ")")
	var arguments []engine.Value
	inPattern := false
	for parameter := range strings.SplitSeq(head[strings.IndexByte(head, '(')+1:], ",") {
		if !inPattern {
			arguments = append(arguments, g.vm.Undefined())
		}
		inPattern = inPattern || strings.Contains(parameter, "{")
		name, _, _ := strings.Cut(parameter, "=")
		if slices.Contains(strings.FieldsFunc(name, func(r rune) bool { return !engine.InIdentifier(r) }), "tools") {
			given := g.vm.Global()
			if !inPattern {
				given = given.Get("tools")
			}
			return append(arguments[:len(arguments)-1], given)
		}
		inPattern = inPattern && !strings.Contains(parameter, "}")
	}
	return nil
}

func (g *guest) awaited(v engine.Value, err error) (engine.Value, error) {
	if err != nil {
		return v, err
	}
	return g.await(v)
}
