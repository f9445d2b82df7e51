package sandboxtest

import "github.com/ratstack/ratstack/sandbox"

func advice() []example {
	unparsed := func(name, code string, line int, message string) example {
		return example{name: name, code: code, kind: sandbox.Syntax, line: line, message: message}
	}
	return []example{
		unparsed("a missing brace", "async function f() {\nawait tools.echo()\n\n", 2, "ends too soon"),
		unparsed("a missing bracket", "await tools.echo(", 1, "ends too soon"),
		unparsed("one after a return", "if (await 0) return;\nif (1) {", 2, "ends too soon"),
		unparsed("one in an object", "{a: 1,\nb: [", 2, "ends too soon"),
		unparsed("a brace too many", "let a;\n}\nreturn a", 2, `Unexpected "}"`),
		unparsed("prose before a fence", "Code:\n```js\nreturn 1\n```", 2, "fence"),
		unparsed("prose after a fence", "```js\nreturn 1\n```\nThis returns 1.", 1, "fence"),
		unparsed("an open fence", "```js\nreturn 1", 1, "fence"),
		unparsed("single backticks", "`await tools.echo(1)`", 1, "backticks"),
		gives("a template literal", "`n: ${1}`", `"n: 1"`),
		answer("code on a fence's first line", "```const a = 42\nreturn a\n```"),
		answer("a fence in a comment", "/*\n```\n*/ 42"),
		throws("a tool without its prefix", "await echo()", "tools.echo"),
		throws("a forgotten await", "tools.echo([]).map(x => x)", "forgotten await"),
		throws("an AggregateError", "await Promise.any([tools.fail()])", "None left."),
		throws("a cause", "throw new Error('outer', {cause: new Error('inner')})", "cause: Error: inner"),
		throws("an error that is its own cause", "const e = new Error('no'); e.cause = e; throw e", "cause: Error: no"),
		throws("destructuring undefined", "const f = [].at(0);\n\nconst {name} = f", "destructure undefined or null, or use it as an object (at or after line"),
		throws("destructuring no array", "const u = [].slice();\n\nconst [a] = u[0]", "at or after line"),
		{name: "assigning to a constant", code: "const a = 1;\n\na = 2;\nreturn a", kind: sandbox.Threw, line: noLine, message: "read-only"},
	}
}
