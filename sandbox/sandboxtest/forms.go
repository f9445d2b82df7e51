package sandboxtest

import "github.com/ratstack/ratstack/sandbox"

// answer is a program that must give 42.
func answer(name, code string) example { return example{name: name, code: code, value: "42"} }

// once is a program whose one console.log(1) must run exactly once.
func once(name, code, value string) example {
	return example{name: name, code: code, value: value, logs: []string{"log: 1"}}
}

func forms() []example {
	return []example{
		answer("a body", "const n = await 41; return n + 1"),
		{name: "no result", code: "let x = 1;", value: "null"},
		{name: "nothing at all", code: "", value: "null"},
		{name: "only a comment", code: "// nothing", value: "null"},
		answer("a fence", "```js\nreturn 42\n```"),
		answer("a bare fence among blank lines", "\n```\nreturn 42\n```\n"),
		answer("a fence on one line", "```return 42```"),
		answer("a fence with CRLF", "```js\r\nreturn 42\r\n```\r\n"),
		answer("a fence that holds one", "````js\nreturn '```'.length + 39\n````"),
		answer("a #! line", "#!/usr/bin/env node\nreturn 42"),
		answer("an arrow function", "async () => 42;"),
		answer("a nameless function", "async function () { return 42 };"),
		answer("a lone function", "// This function (run) answers.\nasync function run() { return 42 }"),
		answer("a self-invoking function", "(async () => { await 1; return 42 })()"),
		answer("a last expression", "const x = await 41; x + 1 // done"),
		answer("a last expression that names a function", "const f = async () => 42; f"),
		answer("a default export", "export default async () => 42"),
		answer("a default export of a value", "const n = await 42; export default n"),
		answer("a default export of a promise", "export default Promise.resolve(42)"),
		answer("a return after a comment", "// return 1\nreturn 42 // }"),
		answer("a return inside a function only", "function f() { return 41 }\nf() + 1"),
		answer("a variable called tools", "const tools = 42; tools"),
		answer("a last expression before comments", "const x = 41;\nx + 1; // done; really\n/* ; */"),
		{name: "a declaration last", code: "const a = []; a.push(1); let x = 1;", value: "null"},
		{name: "a loop last", code: "const a = []; for (const n of [1]) { a.push(n); }", value: "null"},
		once("a function that is not last", "const o = {}; o.f = () => console.log(1); const x = o.f();", "null"),
		{name: "an object", code: "{a: 1}", value: `{"a":1}`},
		{name: "a helper is not called", code: "function f() { throw 1 }\nlet x", value: "null", warning: "none of them ran"},
		once("a last expression runs once", "console.log(1); 42", "42"),
		once("a default export runs once", "export default function f() { console.log(1) }", "null"),
		once("a default export that calls itself", "export default function f() { console.log(1) }\nf()", "null"),
		{name: "promises in the result", code: "return {a: [tools.echo(1), Promise.resolve({b: tools.echo(2)})]}",
			value: `{"a":[1,{"b":2}]}`},
		{name: "a rejected promise in the result", code: "return [1,\ntools.fail()]",
			kind: sandbox.Tool, line: 2, failure: outOfStock},
		once("a getter in the result", "return {get a() { console.log(1); return tools.echo(1) }}", `{"a":1}`),
	}
}

func mains() []example {
	const main = "async function main() { console.log(1); return 42 }\n"
	return []example{
		once("never called", main, "42"),
		once("an arrow", "const main = async () => { console.log(1); return 42 }", "42"),
		once("after other statements", "const a = []; a.push(1);\n"+main, "42"),
		once("only named in text", main+"// main()\nconst s = 'main()', domain = {main: /main/}.main", "42"),
		once("called last", main+"main()", "42"),
		once("called first", "main();\n"+main, "42"),
		once("called and dropped", main+"void await main()", "null"),
		once("called before it is declared", "void await main();\n"+main, "null"),
		once("called through another name", main+"const f = main; void await f()", "null"),
		once("called in a template", main+"void `${await main()}`", "null"),
		once("passed along", main+"void await Promise.resolve().then(main)", "null"),
		once("returned", main+"return main()", "42"),
		once("exported", "export "+main, "42"),
		once("exported in a list", main+"export { main }", "42"),
		once("exported as the default", main+"export default main", "42"),
		once("called for the default", main+"export default main()", "42"),
		once("exported and called", "export "+main+"await main()", "42"),
		once("called through globalThis", main+"globalThis.main()", "42"),
		once("called through this", main+"this.main()", "42"),
		once("called by eval", main+"eval('main()')", "42"),
		once("called and then named", main+"main()\nmain", "null"),
		once("called and then bound", main+"main()\nmain.bind(null)", "null"),
		once("called by a timer", main+"setTimeout(main, 5)", "null"),
		once("called after a reply", main+"void tools.echo().then(main)", "null"),
		once("not async", "function main() { console.log(1) }\nthis['ma' + 'in']()", "null"),
		once("exported among others", main+"const helper = 1\nexport { helper, main }", "42"),
		once("behind import.meta.main", main+"if (import.meta.main) await main()", "null"),
		once("beside a parameter of its name", main+"const f = main => main + 1", "42"),
		once("after a tool call", "await tools.echo();\n"+main, "42"),
		once("after an early return that is not taken", "if (!tools) return;\n"+main, "42"),
		{name: "after an early return", code: "if (tools) return 1;\n" + main, value: "1", logs: []string{}},
		{name: "behind a condition that is false", code: main + "if (!tools) await main()", value: "null", warning: "none of them ran"},
		once("in TypeScript", "async function main(): Promise<number> { console.log(1); return 42 }", "42"),
		once("called in TypeScript", "async function main(): Promise<void> { console.log(1) }\nawait main()", "null"),
		answer("calling only itself", "function main(n = 0) { return n < 42 ? main(n + 1) : n }"),
		answer("not a function", "const main = 41; main + 1"),
	}
}

func typeScript() []example {
	return []example{
		answer("types", "interface P { n: number }\nconst p: P = { n: true ? 42 : 0 }; return p.n as number"),
		answer("await and return", "const n: number = await tools.echo(42); return n"),
		answer("a last expression", "const n: number = await 41; n + 1"),
		answer("an arrow function", "async (): Promise<number> => 42"),
		answer("a nameless function", "async function (): Promise<number> { return 42 }"),
		answer("a default export", "export default async function (): Promise<number> { return 42 }"),
		answer("an enum", "enum E { A = 41, B }\nreturn E.B"),
		answer("type arguments alone", "const s = new Set<number>([42]); return [...s][0]"),
		answer("type arguments before a space", "new Set<string> (['a']).size + 41"),
		answer("two type arguments", "new Map<string, number>([['a', 42]]).get('a')"),
		gives("comparisons like type arguments", "const x = 1, lo = 2, hi = 3; [x<lo, x>(hi+1)]", "[true,false]"),
		gives("comparisons joined by a bar", "const a = 1, b = 2; a<b | a>(b+1)", "1"),
		answer("a last expression after a return", "const n: number = await 41; if (!n) return 0;\nn + 1"),
		gives("a last object", "const n: number = 1;\n{ n: n, m: 2 }", `{"n":1,"m":2}`),
		answer("text like type arguments", "return '<a>(b)'.length + 36"),
		{name: "a throw's line", code: "interface A {\n a: 1\n}\n\ntype B = A;\nthrow new Error('no')",
			kind: sandbox.Threw, line: 6},
		{name: "a throw's line in a body", code: "```ts\ntype A = 1;\n\nawait 1;\nconst a: any = null;\n\nreturn a.b\n```",
			kind: sandbox.Threw, line: 7},
		{name: "a failure's line", code: "type A = 1;\n\nconst a: A = 1;\nreturn tools.fail()",
			kind: sandbox.Tool, line: 4, failure: outOfStock},
		{name: "a syntax error's line", code: "const a: number = 1;\nawait a;\nif (a) return;\nconst b: = 2",
			kind: sandbox.Syntax, line: 4},
	}
}
