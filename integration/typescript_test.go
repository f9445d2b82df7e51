//go:build integration

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/ratstack/ratstack/surface/codemode"
)

// Where TypeScript is used decides which globals there are to rely on, or to collide with.
var (
	inBrowser = []string{"--lib", "es2022,dom", "--types", ""}
	inNode    = []string{"--lib", "es2022", "--typeRoots", "node_modules/@types", "--types", "node"}
)

func tsc(t *testing.T, environment []string, files ...string) {
	t.Helper()
	args := append([]string{
		"node_modules/.bin/tsc", "--strict", "--noEmit", "--target", "es2022", "--module", "nodenext", "--allowImportingTsExtensions",
		"--exactOptionalPropertyTypes", "--noUncheckedIndexedAccess", "--erasableSyntaxOnly",
	}, environment...)
	node(t, append(args, files...)...)
}

func TestDeclarationsTypeAProgram(t *testing.T) {
	declarations := write(t, t.TempDir(), "tools.d.ts", run(t, shop, "catalog", "--types"))
	tsc(t, inBrowser, declarations, "testdata/use-tools.ts")
}

// A signature is a member of `tools`, and then the namespace of the types that it refers to.
func TestEachSignatureStandsAlone(t *testing.T) {
	var found codemode.Matches
	check(t, json.Unmarshal([]byte(run(t, shop, "search", "--limit", "1000", "--json")), &found))
	if len(found.Matches) == 0 || len(found.Matches) != found.Total {
		t.Fatalf("search listed %d of %d tools", len(found.Matches), found.Total)
	}
	const namespace = "\ndeclare namespace tools"
	const module = "declare const tools: {\n%s\n};\n%s\nexport const reply: Promise<unknown> = tools.%s(...([] as unknown as Parameters<typeof tools.%[3]s>));\n" +
		"// @ts-expect-error No tool takes a number.\ntools.%[3]s(1);\n"
	dir := t.TempDir()
	var files []string
	for _, match := range found.Matches {
		member, _, _ := strings.Cut(match.Signature, namespace)
		files = append(files, write(t, dir, match.Name+".mts", fmt.Sprintf(module, member, match.Signature[len(member):], match.Name)))
	}
	tsc(t, inBrowser, files...)
}

func TestClient(t *testing.T) {
	dir := t.TempDir()
	source, err := os.ReadFile(filepath.Join("testdata", "use-client.mts"))
	check(t, err)
	client := write(t, dir, "client.mts", run(t, shop, "catalog", "--client", "ts"))
	program := write(t, dir, "use-client.mts", string(source))

	t.Run("compiles for a browser", func(t *testing.T) { tsc(t, inBrowser, client) })
	t.Run("types a program for Node", func(t *testing.T) { tsc(t, inNode, program) })
	t.Run("calls a newer server", func(t *testing.T) {
		t.Log(node(t, "--test-reporter=spec", program, serve(t, "SHOP_NEWER=1")))
	})
}
