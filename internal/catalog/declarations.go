package catalog

import (
	"slices"
	"strings"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/tssyntax"
	"github.com/ratstack/ratstack/schema"
)

// Tools lists what a program of this caller's finds in Object.keys(tools).
func Tools(registry *capability.Registry, caller capability.Caller) []*capability.Spec {
	caller.Surface = capability.CodeMode
	return slices.DeleteFunc(registry.Visible(caller), func(spec *capability.Spec) bool { return spec.Meta })
}

// Declarations declares the global `tools`. Its types live in a namespace
// of that name, where they cannot collide with globals such as Node.
func Declarations(specs []*capability.Spec) string {
	types := newToolTypes()
	var text strings.Builder
	text.WriteString("declare const tools: {\n")
	for _, spec := range specs {
		text.WriteString("  " + method(types, spec, spec.Description, "  ") + "\n")
	}
	return text.String() + "};\n" + namespace(types)
}

// Signature declares one tool as a member of `tools`, with the types that it refers to.
func Signature(spec *capability.Spec) string {
	types := newToolTypes()
	return strings.TrimSpace(method(types, spec, "", "") + "\n" + namespace(types))
}

func newToolTypes() *schema.TypeScript {
	return schema.NewTypeScript(schema.TypeScriptOptions{Namespace: "tools"})
}

func namespace(types *schema.TypeScript) string {
	definitions := types.Definitions("  ")
	if definitions == nil {
		return ""
	}
	return "declare namespace tools {\n  " + strings.Join(definitions, "\n  ") + "\n}\n"
}

func method(types *schema.TypeScript, spec *capability.Spec, description, indent string) string {
	remarks := []string{description}
	if spec.NeedsApproval {
		remarks = append(remarks, "Needs approval: name it in `approve`.")
	}
	for _, failure := range spec.Failures {
		remarks = append(remarks, "@throws "+failure.Tag+" ("+string(failure.Code)+") data: "+types.Brief(failure.Data))
	}
	return tssyntax.Comment(strings.Join(remarks, "\n"), indent) + tssyntax.Key(spec.Name) +
		"(" + parameter(types, spec, indent) + "): Promise<" + types.Type(spec.Output, indent) + ">;"
}

func parameter(types *schema.TypeScript, spec *capability.Spec, indent string) string {
	switch {
	case len(spec.Input.Fields()) == 0 && spec.Input.Elem() == nil:
		return ""
	case spec.Input.HasRequired():
		return "input: " + types.Type(spec.Input, indent)
	}
	return "input?: " + types.Type(spec.Input, indent)
}
