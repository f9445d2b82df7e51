package codemode

import (
	"fmt"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/catalog"
)

const instructions = `%s
The code is the body of an async function: call ` + "`await tools.name(input)`" + `, and return what you need.
Do several steps in one program, and filter large outputs there. Independent calls can go in Promise.all.
It has tools, console and setTimeout, and no files, network, imports or Intl. Nothing survives from one run to the next.
A failed call throws an Error with tag, code, message and data. An integer past 2^53 is a BigInt.
Await every call: one that is still running at the end is canceled and listed as not ok, though it may have had its effect.
Limits: %v in all, %v of computing at a stretch, %d calls, a result of %d KiB.

%s`

// A guide writes execute's description. It costs a model about the same however many tools there are.
type guide struct {
	options Cartridge
	cache   catalog.Cache[string]
}

func (g *guide) describe(registry *capability.Registry, caller capability.Caller) string {
	return g.cache.Get(catalog.Tools(registry, caller), func(specs []*capability.Spec) string {
		limits := g.options.limitsIn(registry)
		return fmt.Sprintf(instructions, Execute.Description, limits.Time, limits.Compute, limits.Calls, limits.ResultBytes>>10, g.toolList(specs))
	})
}

func (g *guide) toolList(specs []*capability.Spec) string {
	const shortestDeclaration = len("  a(): Promise<{}>;\n")
	if len(specs)*shortestDeclaration <= g.options.DeclarationBytes {
		if declarations := catalog.Declarations(specs); len(declarations) <= g.options.DeclarationBytes {
			return declarations
		}
	}
	return fmt.Sprintf("There are %d tools. Get the signatures of those you need from the %s tool first, or in a program from `await tools.%[2]s({query})`.",
		len(specs), g.options.SearchName)
}
