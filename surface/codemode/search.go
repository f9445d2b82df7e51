package codemode

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/internal/catalog"
	"github.com/ratstack/ratstack/internal/rank"
	"github.com/ratstack/ratstack/schema"
)

// Search is the contract for finding the tools that a program can call.
var Search = capability.Contract[Query, Matches]{
	Name:        "search",
	Description: "Find the tools that a program can call, with their TypeScript signatures.",
	ReadOnly:    true,
	Idempotent:  true,
	Command:     capability.Command{Args: []string{"query"}},
	Render:      Matches.text,
}

// A Query is the input of [Search].
type Query struct {
	Query  string `json:"query" default:"" maxLength:"4096" doc:"What you want to do, or a tool's name. Empty lists every tool."`
	Limit  int    `json:"limit" default:"5" minimum:"1" maximum:"1000"`
	Offset int    `json:"offset" default:"0" minimum:"0"`
}

// Matches is the output of [Search].
type Matches struct {
	Matches []Match `json:"matches" doc:"The best first"`
	Total   int     `json:"total" doc:"How many match in all"`
}

// A Match is one tool.
type Match struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Signature   string `json:"signature" doc:"TypeScript, as a member of tools"`
}

func (m Matches) text() string {
	var text strings.Builder
	for _, match := range m.Matches {
		fmt.Fprintf(&text, "%s: %s\n%s\n\n", match.Name, match.Description, match.Signature)
	}
	return text.String() + fmt.Sprintf("%d of %d", len(m.Matches), m.Total)
}

// A finder indexes one registry, on first use.
type finder struct {
	once  sync.Once
	tools []*capability.Spec
	index *rank.Index
}

func (f *finder) search(ctx context.Context, query Query) (Matches, error) {
	f.once.Do(func() { f.build(capability.CallFrom(ctx).Registry) })
	caller := capability.CallerOn(ctx, capability.CodeMode)
	page, total := f.index.Search(rank.Query{
		Text: query.Query, Offset: query.Offset, Limit: query.Limit,
		Keep: func(i int) bool { return f.tools[i].Allows(caller) },
	})
	found := Matches{Total: total}
	for _, i := range page {
		found.Matches = append(found.Matches, Match{f.tools[i].Name, f.tools[i].Description, catalog.Signature(f.tools[i])})
	}
	return found, nil
}

func (f *finder) build(registry *capability.Registry) {
	const fieldWeight = 0.3 // Fields say less of what a tool is for than its description does.
	f.tools = catalog.Tools(registry, capability.Caller{Local: true})
	documents := make([]rank.Document, len(f.tools))
	for i, spec := range f.tools {
		documents[i] = rank.Document{Name: spec.Name, Fields: []rank.Field{
			{Text: spec.Description, Weight: 1},
			{Text: fieldWords(spec.Input) + fieldWords(spec.Output), Weight: fieldWeight},
		}}
	}
	f.index = rank.New(documents)
}

// fieldWords gathers the names and docs of the fields at every depth.
func fieldWords(root *schema.Schema) string {
	var words strings.Builder
	seen := map[*schema.Field]bool{}
	for s := range root.All() {
		for _, field := range s.Fields() {
			if !seen[field] {
				seen[field] = true
				words.WriteString(field.Name + "\n" + field.Schema.Doc() + "\n")
			}
		}
	}
	return words.String()
}
