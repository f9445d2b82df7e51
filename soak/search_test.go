//go:build soak

package soak_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/rawjson"
	"github.com/ratstack/ratstack/internal/testapp"
	"github.com/ratstack/ratstack/surface/codemode"
)

// The data is from MetaTool (ToolE) by Yue Huang and others: tools.json has each
// tool's description by name, and queries.csv a query and its tool in each row.
func TestSearchFindsTheRightTool(t *testing.T) {
	folder := filepath.Join(os.Getenv("RATSTACK_TEST_DATA"), "tool-search")
	tools, err := os.ReadFile(filepath.Join(folder, "tools.json"))
	if err != nil {
		t.Fatalf("RATSTACK_TEST_DATA must name the folder that holds tool-search: %v", err)
	}
	queries, err := os.ReadFile(filepath.Join(folder, "queries.csv"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(queries))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	nameOf := func(tool string) string {
		return strings.ToLower(tool[:1]) + strings.ReplaceAll(tool[1:], "&", "") + "_"
	}

	capabilities := codemode.Cartridge{}.Capabilities(nil)
	for _, tool := range rawjson.Members(tools) {
		contract := capability.Contract[struct{}, struct{}]{Name: nameOf(tool.Name()), Description: rawjson.Text(tool.Value)}
		capabilities = append(capabilities, contract.Implement(testapp.Identity))
	}
	registry, err := capability.NewRegistry(capabilities, capability.Options{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, right := capability.WithCaller(t.Context(), capability.Caller{Local: true}), 0
	for _, row := range rows[1:] {
		found, err := codemode.Search.CallVia(ctx, registry, codemode.Query{Query: row[0]})
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(found.Matches, func(m codemode.Match) bool { return m.Name == nameOf(row[1]) }) {
			right++
		}
	}
	share := float64(right) / float64(len(rows)-1)
	if t.Logf("the right tool is in the top 5 for %d of %d queries: %.1f%%", right, len(rows)-1, 100*share); share < 0.65 {
		t.Error("that is under 65%")
	}
}
