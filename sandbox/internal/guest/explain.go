//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ratstack/ratstack/sandbox/internal/engine"
	"github.com/ratstack/ratstack/sandbox/internal/wire"
)

const maxMessage = 2 << 10

func clip(message string) string { return message[:min(len(message), maxMessage)] }

// explain returns the frame for an exception that ended the program.
func (g *guest) explain(exception engine.Value) wire.Frame {
	line := int32(g.program.lineAsSent(positionOf(exception)))
	for _, f := range g.failures {
		if f.value.Is(exception) {
			return wire.Frame{Kind: wire.Uncaught, N: f.call, Line: line}
		}
	}
	message := describe(exception, maxMessage)
	// The engine builds long strings lazily, so it meets its cap on length before the one on memory.
	if message == "InternalError: string too long" {
		return wire.Frame{Kind: wire.Exhausted}
	}
	if !exception.IsError() {
		message = "Uncaught " + message
	}
	message, line = withoutWrongLine(message, line)
	return wire.Frame{Kind: wire.Threw, Text: clip(cmp.Or(message, "Error") + g.adviceOnTools(message)), Line: line}
}

// withoutWrongLine covers the errors for which the engine records no position. For destructuring
// it reports the last one that it did record, and for assigning to a constant even a later one.
func withoutWrongLine(message string, line int32) (string, int32) {
	switch {
	case line == 0 || !strings.HasPrefix(message, "TypeError: "):
		return message, line
	case strings.HasSuffix(message, "is read-only"):
		return message, 0
	case containsAny(message, "cannot convert to object", "is not iterable", "'Symbol.iterator' of"):
		message = strings.Replace(message, "cannot convert to object", "cannot destructure undefined or null, or use it as an object", 1)
		return message + " (at or after line " + strconv.Itoa(int(line)) + ")", 0
	}
	return message, line
}

// adviceOnTools covers a tool that is called without its prefix or without await.
func (g *guest) adviceOnTools(message string) string {
	if name := undefinedName(message); name != "" && bytes.Contains(g.ask(wire.Frame{Kind: wire.ListNames}).Data, []byte(`"`+name+`"`)) {
		return ". It is a tool: call tools." + name + "(input)."
	}
	if containsAny(message, "not a function", "is not iterable") && slices.ContainsFunc(g.calls, call.ignored) {
		return ". A tool call is still pending: if this is its promise, add the forgotten await, as in (await tools.name(input)).map(f)."
	}
	return ""
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// undefinedName returns the name that a ReferenceError is about, or "".
func undefinedName(message string) string {
	name, _ := strings.CutPrefix(strings.TrimSuffix(message, "' is not defined"), "ReferenceError: '")
	if name == message || !engine.IsIdentifier(name) {
		return ""
	}
	return name
}

// A position is a place in compiled source. Both fields count from 1; 0 is unknown.
type position struct{ line, column int }

// positionOf finds the innermost frame of the program in a stack such as "    at f (<program>:3:9)".
func positionOf(exception engine.Value) position {
	for frame := range strings.Lines(exception.Get("stack").String()) {
		if _, place, found := strings.Cut(frame, programName+":"); found {
			line, column, _ := strings.Cut(strings.TrimRight(place, ")\n"), ":")
			var p position
			p.line, _ = strconv.Atoi(line)
			p.column, _ = strconv.Atoi(column)
			return p
		}
	}
	return position{}
}

const noImports = "There are no modules here: use tools and plain JavaScript."

// withAdvice adds what to use instead to an error about a missing API. Such a name cannot be a
// stub that throws the advice, since programs test for it with typeof.
func withAdvice(message string) string {
	if strings.HasPrefix(message, "ReferenceError: could not load module") {
		return message + ". " + noImports
	}
	if advice := insteadOf(undefinedName(message)); advice != "" {
		return message + ". " + advice
	}
	return message
}

func insteadOf(name string) string {
	switch name {
	case "fetch", "XMLHttpRequest", "WebSocket", "Request", "Response", "Headers", "axios":
		return "There is no network here: call tools.name(input) instead."
	case "require":
		return noImports
	case "module", "exports":
		return "There are no modules here: return the result."
	case "process", "Deno", "Bun", "fs", "__dirname", "__filename", "localStorage":
		return "There are no files, processes or environment here: get data from tools, and return the result."
	case "window", "document", "navigator", "self", "global":
		return "This is neither a browser nor Node: there are tools, console, setTimeout and globalThis."
	case "Intl":
		return "Use toFixed(), toISOString(), or toLocaleString() and localeCompare() for en-US."
	case "setInterval", "setImmediate", "clearInterval":
		return "Use setTimeout, as in await new Promise(r => setTimeout(r, ms))."
	case "queueMicrotask":
		return "Use Promise.resolve().then(f)."
	case "structuredClone":
		return "Use JSON.parse(JSON.stringify(value))."
	case "performance":
		return "Use Date.now()."
	case "crypto":
		return "Use Math.random(), or a tool if it must be secure."
	case "URL", "URLSearchParams":
		return "Use encodeURIComponent(), decodeURIComponent() and string methods."
	case "Buffer", "TextEncoder", "TextDecoder", "atob", "btoa":
		return "Use Uint8Array.fromBase64(text) and bytes.toBase64(); unescape(encodeURIComponent(text)) gives UTF-8 bytes."
	case "AbortController", "AbortSignal":
		return "Use Promise.race with setTimeout."
	}
	return ""
}
