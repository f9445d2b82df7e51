package sandboxtest

import (
	"strings"
	"time"

	"github.com/ratstack/ratstack/sandbox"
)

func unfinishedWork() []example {
	const main = "async function main() { await tools.echo(); await tools.size() }\n"
	finishes := func(name, code string) example {
		return example{name: name, code: code, value: "null", calls: []sandbox.Call{{Name: "echo", OK: true}, {Name: "size", OK: true}}}
	}
	return []example{
		finishes("before a log", main+"main();\nconsole.log('started')"),
		finishes("after void", main+"void main()"),
		finishes("in a variable", main+"const r = main()"),
		finishes("in a module", "export "+main+"main().then(console.log)"),
		finishes("before an empty export", main+"main()\nexport {}"),
		finishes("after an early return", main+"if (!tools) return;\nmain().catch(console.error)"),
		finishes("in forEach", "[1].forEach(async () => { await tools.echo(); await tools.size() })"),
		finishes("in a timer", "setTimeout(async () => { await tools.echo(); return tools.size() }, 10)"),
		{name: "a failure inside", code: "[1].forEach(async () => {\nawait tools.fail() })", kind: sandbox.Tool, line: 2, failure: outOfStock},
		throws("a throw inside", "void tools.echo().then(() => { throw new Error('no') })", "Error: no"),
		gives("a failure that is handled late", "const p = tools.fail(); setTimeout(() => p.catch(() => {}), 10); let x", "null"),
		{name: "a call that nothing awaits", code: "tools.hang(); let x", value: "null", calls: []sandbox.Call{{Name: "hang"}}},
		{name: "a timer past the limit", code: "setTimeout(() => {}, 1e9)", value: "null", warning: "timer was dropped"},
		{name: "work that never ends", code: "void tools.hang().then(() => {})",
			limits: sandbox.Limits{Time: 200 * time.Millisecond}, kind: sandbox.Timeout},
		{name: "a result cuts it off", code: "[1, 2].forEach(async () => { await tools.hang() }); return 1",
			value: "1", warning: "Await all work", calls: []sandbox.Call{{Name: "hang"}, {Name: "hang"}}},
	}
}

func lastStatements() []example {
	idle := func(name, code string) example {
		return example{name: name, code: code, value: "null", warning: "none of them ran"}
	}
	return []example{
		gives("try", "try { await tools.fail() } catch (e) { e.message }", `"None left."`),
		answer("if", "if (!tools) { 0 }\nelse { 42 }"),
		answer("switch", "switch (1) { case 1: 42 }"),
		gives("an object", "const r = 1;\n{ count: r }", `{"count":1}`),
		gives("an object that is no block", "const r = 1\n{ count: r,\n r }; // done", `{"count":1,"r":1}`),
		gives("after an early return", "const u = [1]; if (!u.length) return 'none';\nu\n.map(x => x + 1)", "[2]"),
		answer("one that goes on over a line", "if (!tools) return;\n41\n+ 1 // a; b"),
		gives("a declaration that goes on over a line", "if (!tools) return;\nconst a = [1]\n[0]", "null"),
		answer("a long one", "let n = 0; if (n) return;\n(() => {\n"+strings.Repeat("n = 42;\n", 5000)+"return n })()"),
		once("a function that already ran", "const f = async () => console.log(1);\nawait f();\nf", "null"),
		idle("an assignment to a property", "const handlers = {}; handlers.x = async () => tools.fail()"),
		idle("an assignment to a variable", "let cleanup;\ncleanup = async () => tools.fail()"),
		idle("a declared arrow", "const run = async () => { await tools.fail() }"),
		idle("an exported function", "export async function run() { await tools.fail() }"),
		idle("two functions", "function helper() {}\nasync function run() { await tools.fail() }"),
		answer("a function that takes tools", "async (tools) => tools.echo(42)"),
		answer("one that destructures them", "async ({console, tools}) => tools.echo(42)"),
		answer("one that takes them second", "async function main(input, tools) { return input ?? tools.echo(42) }"),
	}
}
