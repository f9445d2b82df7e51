package sandboxtest

import (
	"strings"
	"time"

	"github.com/ratstack/ratstack/sandbox"
)

func faults() []example {
	return []example{
		{name: "a syntax error", code: "console.log(1);\nconst b = ;", kind: sandbox.Syntax, line: 2, logs: []string{}},
		{name: "a syntax error after a return", code: "if (0) return;\nawait 1;\nlet = = 1", kind: sandbox.Syntax, line: 3},
		{name: "a syntax error in a fence", code: "\n```js\nlet a;\n)\n```", kind: sandbox.Syntax, line: 4},
		{name: "an open brace", code: "if (1) {\nreturn 1\n", kind: sandbox.Syntax, line: 2},
		{name: "closing the body early", code: "return 1 })(); (async function () { return 2", kind: sandbox.Syntax, line: 1},
		{name: "a name declared twice", code: "let a = await 1;\nlet a;\nreturn a", kind: sandbox.Syntax, line: 2},
		{name: "deep nesting", code: strings.Repeat("[", 100_000), kind: sandbox.Syntax},
		{name: "an import", code: "\nimport fs from 'fs'; fs.x", kind: sandbox.Syntax, line: 2, message: "use tools"},
		{name: "an import in a body", code: "import fs from 'fs'\nreturn fs.x", kind: sandbox.Syntax, line: 1, message: "use tools"},
		{name: "a throw", code: "console.log('a');\n\nthrow new Error('no')",
			kind: sandbox.Threw, line: 3, message: "Error: no", logs: []string{"log: a"}},
		{name: "a throw in a function", code: "function f(o) {\nreturn o.a.b\n}\nreturn f({})", kind: sandbox.Threw, line: 2},
		{name: "a throw in a built-in", code: "await 1;\nJSON.parse('{')", kind: sandbox.Threw, line: 2},
		{name: "a throw in a module", code: "export const a = 1;\nnull.b", kind: sandbox.Threw, line: 2},
		{name: "a thrown object", code: "throw {a: 1}", kind: sandbox.Threw, message: `{"a":1}`},
		{name: "a thrown null", code: "throw null", kind: sandbox.Threw, message: "null"},
		{name: "a throw in a timer", code: "setTimeout(() => {\nthrow new Error('no') });\nawait tools.hang()",
			kind: sandbox.Threw, line: 2},
		{name: "a throw in an async timer", code: "setTimeout(async () => { await tools.echo(); throw 1 }); await tools.hang()",
			kind: sandbox.Threw},
		{name: "a throw in an async executor", code: "await new Promise(async () => {\nthrow new Error('no') })",
			kind: sandbox.Threw, line: 2},
		{name: "a stack overflow", code: "const f = () => f() + 1; f()", kind: sandbox.Threw, message: "stack"},
		{name: "a rejection that is dropped", code: "Promise.reject(new Error('no')); return 1",
			value: "1", logs: []string{"error: Uncaught (in promise) Error: no"}},
		{name: "an uncaught failure", code: "\nawait tools.fail()",
			kind: sandbox.Tool, line: 2, message: "None left.", failure: outOfStock},
		{name: "a rethrown failure", code: "try { await tools.fail() } catch (e) { e.tag = 'Other'; throw e }",
			kind: sandbox.Tool, failure: outOfStock},
		{name: "the right one of two failures", code: "const e = await tools.nope().catch(e => e); await tools.fail().catch(() => {}); throw e",
			kind: sandbox.Tool, failure: unknown},
		{name: "a forged failure", code: "throw Object.assign(new Error('x'), await tools.fail().catch(e => e))", kind: sandbox.Threw},
		{name: "a failure's heir", code: "throw Object.create(await tools.fail().catch(e => e))", kind: sandbox.Threw},
		{name: "a promise that never settles", code: "await new Promise(() => {})", kind: sandbox.Stuck},
		{name: "one in the result", code: "await tools.echo(); return [new Promise(() => {})]", kind: sandbox.Stuck},
		{name: "one behind a cleared timer", code: "await new Promise(r => clearTimeout(setTimeout(r, 1)))", kind: sandbox.Stuck},
	}
}

func limits() []example {
	const abridged = `{"tag":"Bad","code":"invalid","message":"No. [abridged]"}`
	brief := sandbox.Limits{Compute: 100 * time.Millisecond}
	small := sandbox.Limits{MemoryBytes: 8 << 20}
	ok := sandbox.Call{Name: "echo", OK: true}
	return []example{
		{name: "an endless loop", code: "console.log('a'); while (true) {}", limits: brief,
			kind: sandbox.Timeout, logs: []string{"log: a"}},
		{name: "an endless built-in", code: "Array.prototype.reverse.call({length: 2**52})", limits: brief, kind: sandbox.Timeout},
		{name: "endless promises", code: "for (;;) await 1", limits: brief, kind: sandbox.Timeout},
		{name: "endless logs", code: "for (;;) console.log('a')", limits: brief, kind: sandbox.Timeout},
		{name: "endless timers", code: "for (;;) await new Promise(r => setTimeout(r, 1))",
			limits: sandbox.Limits{Time: 200 * time.Millisecond}, kind: sandbox.Timeout},
		{name: "a tool that takes too long", code: "await tools.hang()",
			limits: sandbox.Limits{Time: 200 * time.Millisecond}, kind: sandbox.Timeout},
		{name: "waiting is not computing", code: "await new Promise(r => setTimeout(r, 200)); return 1", limits: brief, value: "1"},
		{name: "a reply or a timer renews the allowance", limits: brief, value: "1", code: `
			const work = () => { for (const end = Date.now() + 10; Date.now() < end;); };
			for (let i = 0; i < 15; i++) work(await tools.echo());
			for (let i = 0; i < 15; i++) work(await new Promise(r => setTimeout(r)));
			return 1`},
		{name: "too much memory", code: "const a = []; for (;;) a.push({a: 'x'.repeat(999)})", limits: small, kind: sandbox.Memory},
		{name: "too much memory at once", code: "new Uint8Array(2e8)", kind: sandbox.Memory},
		{name: "a string that doubles", code: "for (let s = 'x';;) s += s", kind: sandbox.Memory},
		{name: "running out cannot be caught", code: "try { new Uint8Array(2e7) } catch {}", limits: small, kind: sandbox.Memory},
		{name: "most of the memory", code: "return new Uint8Array(1e8).length", value: "100000000"},
		{name: "replies are not kept", limits: small, value: "1",
			code: "const s = 'x'.repeat(5e5); for (let i = 0; i < 30; i++) await tools.echo({a: [s]}); return 1"},
		{name: "too large a reply", code: "await tools.spaces(9e6)", limits: small, kind: sandbox.Memory},
		{name: "a failure too large to return", code: "await tools.blame('x'.repeat(2e6))", kind: sandbox.Tool, failure: abridged},
		{name: "old large failures are abridged", kind: sandbox.Tool, failure: abridged,
			code: "const f = () => tools.blame('x'.repeat(6e5)).catch(e => e), first = await f(); await f(); throw first"},
		{name: "the newest large failure is whole", kind: sandbox.Tool,
			code:    "const s = 'x'.repeat(6e5); await tools.blame(s).catch(() => {}); await tools.blame(s)",
			failure: `{"tag":"Bad","code":"invalid","message":"No.","data":"` + strings.Repeat("x", 6e5) + `"}`},
		{name: "small failures stay whole", limits: sandbox.Limits{ResultBytes: 100}, kind: sandbox.Tool, failure: outOfStock,
			code: "const all = []; while (all.length < 99) all.push(await tools.fail().catch(e => e)); throw all[0]"},
		{name: "waiting inputs count as memory", code: "const s = 'x'.repeat(1e6); for (;;) tools.hang(s)",
			limits: small, kind: sandbox.Memory},
		{name: "as many calls as allowed", code: "await tools.echo(); await tools.echo(); return 1",
			limits: sandbox.Limits{Calls: 2}, value: "1"},
		{name: "too many calls", code: "for (;;) await tools.echo().catch(() => {})",
			limits: sandbox.Limits{Calls: 2}, kind: sandbox.Limit, calls: []sandbox.Call{ok, ok}},
		{name: "the largest result", code: "'12345678'", limits: sandbox.Limits{ResultBytes: 10}, value: `"12345678"`},
		{name: "too large a result", code: "'123456789'", limits: sandbox.Limits{ResultBytes: 10}, kind: sandbox.Limit},
		{name: "a result that doubles", code: "let a = []; for (let i = 0; i < 99; i++) a = [a, a]; return a",
			limits: sandbox.Limits{ResultBytes: 1000}, kind: sandbox.Limit},
		{name: "too large an input", code: "tools.size({a: 'é'.repeat(999)})", limits: sandbox.Limits{InputBytes: 100}, value: "101"},
		{name: "too many logs", code: "for (let i = 0; i < 9; i++) console.log('éé'); 1", limits: sandbox.Limits{LogBytes: 17},
			value: "1", logs: []string{"log: éé", "log: é", "[logs cut at 17 bytes]"}},
	}
}
