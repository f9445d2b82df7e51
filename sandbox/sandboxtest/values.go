package sandboxtest

import "github.com/ratstack/ratstack/sandbox"

func gives(name, code, value string) example { return example{name: name, code: code, value: value} }

func throws(name, code, message string) example {
	return example{name: name, code: code, kind: sandbox.Threw, message: message}
}

func toolUse() []example {
	none := []sandbox.Call{}
	return []example{
		gives("no argument", "tools.quote()", `"{}"`),
		{name: "calls in order", code: "await tools.echo(); await tools.nope().catch(() => {}); tools.hang(); return 1", value: "1",
			calls: []sandbox.Call{{Name: "echo", OK: true}, {Name: "nope"}, {Name: "hang"}}},
		gives("a failure is an Error", "tools.fail().catch(e => [e instanceof Error, e.tag, e.code, e.message, e.data])",
			`[true,"OutOfStock","conflict","None left.",{"sku":"A"}]`),
		gives("a settled failure", "(await Promise.allSettled([tools.fail()]))[0].reason",
			`{"name":"Error","message":"None left.","tag":"OutOfStock","code":"conflict","data":{"sku":"A"}}`),
		gives("names", "Object.keys(tools)", `["blame","echo","fail","hang","parse","quote","size","spaces"]`),
		gives("in", "['echo' in tools, 'nope' in tools, tools.hasOwnProperty('echo')]", "[true,false,true]"),
		gives("a detached tool", "const {echo} = tools; echo(1)", "1"),
		{name: "looking makes no call", code: "await tools; console.log(tools); return [JSON.stringify(tools), `${tools}`]",
			value: `["{}","[object Object]"]`, calls: none},
		{name: "a bad input makes no call", code: "\nawait tools.echo({lines: [{n: NaN}]})",
			kind: sandbox.Threw, line: 2, message: "tools.echo: input.lines[0].n is NaN", calls: none},
		gives("a bad input can be caught", "tools.echo({a: 1/0}).catch(e => e.name)", `"TypeError"`),
		throws("a promise in an input", "tools.echo({a: tools.echo()})", "input.a is a promise: await it"),
		gives("five megabytes of text", "(await tools.echo({s: 'é'.repeat(2.5e6)})).s.length", "2500000"),
		gives("a deep input", "let a = []; for (let i = 0; i < 500; i++) a = [a]; tools.size(a)", "1002"),
		gives("replaced built-ins", `
			JSON.stringify = JSON.parse = Object.keys = Array.from = Promise.prototype.then = Set.prototype.has = null;
			Object.prototype.toJSON = Array.prototype.toJSON = () => 0;
			JSON = Promise = Error = Object = Map = BigInt = Reflect = null;
			const failure = async () => { try { await tools.fail() } catch (e) { return e.tag } };
			return [await tools.echo({a: [2n ** 60n]}), failure(), "echo" in tools]`,
			`[{"a":[1152921504606846976]},"OutOfStock",true]`),
	}
}

func values() []example {
	return []example{
		gives("plain", `[null, true, -0, 1.5, 1e-7, "a\0\"😀", {}]`, `[null,true,0,1.5,1e-7,"a\u0000\"😀",{}]`),
		gives("undefined", "({a: undefined, b: [undefined]})", `{"b":[null]}`),
		gives("integers past 2^53 arrive as BigInt",
			"(await tools.parse('[9007199254740992, 9007199254740993, -9007199254740993, 1e+20, 10000000000000000.0]')).map(n => typeof n)",
			`["number","bigint","bigint","number","number"]`),
		gives("a BigInt goes back exactly", "[await tools.echo(2n ** 64n - 1n), 1n]", "[18446744073709551615,1]"),
		gives("a large float stays one", "[2 ** 53, 1e20, typeof await tools.echo(1e20)]", `[9007199254740992,1e+20,"number"]`),
		gives("a program can stringify a BigInt", "JSON.stringify([2n ** 60n])", `"[1152921504606846976]"`),
		gives("__proto__ is data", `tools.parse('{"__proto__":{"a":1}}')`, `{"__proto__":{"a":1}}`),
		gives("a Map and a Set", "tools.echo(new Map([['a', new Set([1])], [2, 3]]))", `{"2":3,"a":[1]}`),
		gives("iterators", "[new Map([['a', 1]]).keys(), (function* () { yield 1 })()]", `[["a"],[1]]`),
		gives("other classes", "[new Date(0), new Uint8Array([1]), new Number(2), new class { a = 1 }, {toJSON: () => 3}]",
			`["1970-01-01T00:00:00.000Z",[1],2,{"a":1},3]`),
		gives("half an emoji", "'a😀'.slice(0, 2)", `"a`+"\ufffd"+`"`),
		gives("a shared object is no cycle", "const a = {}; [a, a]", "[{},{}]"),
		throws("NaN", "({a: [0, NaN]})", "result.a[1] is NaN"),
		throws("Infinity", "({'a b': -1/0})", `result["a b"] is -Infinity`),
		throws("a cycle", "const a = {b: {}}; a.b.c = a; a", "result.b.c is a circular reference"),
		throws("a function", "({f() {}})", "result.f is a function"),
		throws("a symbol", "[Symbol()]", "result[0] is a symbol"),
		throws("an invalid Date", "[new Date('x')]", "result[0] is an invalid Date"),
		throws("a regular expression", "[/a/]", "result[0] is a regular expression"),
		throws("a WeakMap", "[new WeakMap()]", "result[0] is"),
		throws("a Map keyed by objects", "[new Map([[{}, 1]])]", "result[0] is a Map"),
		throws("a Map whose keys collide", "[new Map([[1, 1], ['1', 2]])]", "result[0] is a Map"),
		throws("endless depth", "const f = () => ({get a() { return f() }}); f()", "nested too deeply"),
	}
}

func globals() []example {
	return []example{
		gives("no ambient authority", "[typeof process, typeof require, typeof fetch, typeof std, typeof os, typeof host].join()",
			`"undefined,undefined,undefined,undefined,undefined,undefined"`),
		throws("fetch", "await fetch('/')", "call tools"),
		throws("require", "require('fs')", "use tools"),
		throws("a dynamic import", "await import('fs')", "use tools"),
		throws("process", "process.env", "get data from tools"),
		gives("one run pollutes", "Array.prototype.leak = globalThis.leak = 1", "1"),
		gives("the next is clean", "[typeof [].leak, typeof leak]", `["undefined","undefined"]`),
		gives("timers fire in order", `
			const seen = [];
			setTimeout(() => seen.push(1));
			clearTimeout(setTimeout(() => seen.push(0)));
			setTimeout(n => seen.push(n), 0, 2);
			await new Promise(r => setTimeout(r, 5));
			return seen`, "[1,2]"),
		gives("a timer waits", "const t = Date.now(); await new Promise(r => setTimeout(r, 20)); Date.now() - t >= 19", "true"),
		gives("a pending timer does not hold the result", "setTimeout(() => {}, 1e9); return 1", "1"),
		{name: "console", value: "null", code: `
			const a = {n: NaN, f() {}}; a.a = a;
			console.log("start", 1, [1n, "x"], undefined);
			console.warn(a);
			console.error(new RangeError("no"));
			console.info("%s of %d%", "one", 2, 3);`,
			logs: []string{
				`log: start 1 [1,"x"] undefined`,
				`warn: {"n":NaN,"f":[Function],"a":[Circular]}`,
				"error: RangeError: no",
				"info: one of 2% 3",
			}},
		gives("localeCompare", "['b', 'Z', 'é', 'a', 'B', 'f'].sort((a, b) => a.localeCompare(b)).join('')", `"abBéfZ"`),
		gives("letters with strokes", "['Øre', 'straße', 'Łukasz', 'strasz', 'Mo', 'Pi', 'Lo'].sort((a, b) => a.localeCompare(b)).join()",
			`"Lo,Łukasz,Mo,Øre,Pi,straße,strasz"`),
		gives("an unknown letter is right or named", "try { 'aж'.localeCompare('b') < 0 } catch (e) { e.message.includes('ж') }", "true"),
		{name: "the rest of console", code: "console.count(); console.count(); console.countReset(); console.clear(); console.count()",
			value: "null", logs: []string{"log: default: 1", "log: default: 2", "log: default: 1"}},
		gives("toLocaleString", "[(1234567.891).toLocaleString(), new Date(0).toLocaleDateString('en-US')]",
			`["1,234,567.891","1/1/1970"]`),
		gives("another locale is right or refused", `
			const rightOrRefused = (right, f) => { try { return f() === right } catch { return true } };
			[rightOrRefused("1.234,5", () => 1234.5.toLocaleString("de-DE")),
			 rightOrRefused("January", () => new Date(0).toLocaleString("en-US", {month: "long"})),
			 rightOrRefused("İ", () => "i".toLocaleUpperCase("tr")),
			 rightOrRefused(1, () => "ä".localeCompare("z", "sv"))].every(Boolean)`, "true"),
	}
}
