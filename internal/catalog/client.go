package catalog

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/rawjson"
	"github.com/ratstack/ratstack/internal/tssyntax"
	"github.com/ratstack/ratstack/schema"
)

//go:embed client.ts
var clientRuntime string

// clientNames are those that the runtime declares or relies on, so no contract's type may shadow them.
var clientNames = []string{
	"Client", "ClientOptions", "CallOptions", "Failure", "Failures", "Capabilities",
	"AbortSignal", "BigInt", "ConstructorParameters", "Error", "Headers", "JSON", "Number", "Object", "Promise", "RangeError", "String", "SyntaxError",
}

// Client returns a TypeScript module, with no dependencies, that calls the capabilities over REST.
func Client(app string, specs []*capability.Spec) string {
	types := schema.NewTypeScript(schema.TypeScriptOptions{NameStructs: true, Reserved: clientNames})
	var methods, failures strings.Builder
	var names, tags []string
	declared := slices.Clone(capability.Builtins())
	for _, spec := range specs {
		remarks := []string{spec.Description}
		for _, failure := range spec.Failures {
			remarks, declared = append(remarks, "@throws {Failure} "+failure.Tag), append(declared, failure)
		}
		input := parameter(types, spec, "  ")
		if input == "" {
			input = "input?: { [key: string]: never }"
		}
		fmt.Fprintf(&methods, "  %s%s(%s, options?: CallOptions): Promise<%s>;\n",
			tssyntax.Comment(strings.Join(remarks, "\n"), "  "), tssyntax.Key(spec.Name), input, types.Type(spec.Output, "  "))
		names = append(names, string(rawjson.String(spec.Name)))
	}
	for _, failure := range declared {
		if !slices.Contains(tags, failure.Tag) {
			tags = append(tags, failure.Tag)
			fmt.Fprintf(&failures, "  %s: %s;\n", tssyntax.Key(failure.Tag), types.Type(failure.Data, "  "))
		}
	}

	var text strings.Builder
	text.WriteString(tssyntax.Comment(fmt.Sprintf("A client for %s. Do not edit it: `%[1]s catalog --client ts` prints it.", app), "") + "\n")
	for _, definition := range types.Definitions("") {
		text.WriteString("export " + definition + "\n\n")
	}
	fmt.Fprintf(&text, "/** The data of each failure that was known when this client was printed, by tag. */\nexport interface Failures {\n%s}\n\n", &failures)
	fmt.Fprintf(&text, "export interface Client {\n%s}\n\n", &methods)
	fmt.Fprintf(&text, "const names: string[] = [%s];\n\n", strings.Join(names, ", "))
	return text.String() + clientRuntime
}
