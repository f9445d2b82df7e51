package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ratstack/ratstack/bench/internal/drive"
	"github.com/ratstack/ratstack/bench/internal/shop"
)

// withCatalog makes the contenders serve that many generated operations.
func withCatalog(size int, contenders ...contender) []contender {
	for i := range contenders {
		contenders[i].program.Env = []string{fmt.Sprintf("%s=%d", shop.CatalogVariable, size)}
	}
	return contenders
}

type named struct {
	Name string `json:"name"`
}

func (b bench) search(context.Context) (contest, error) {
	const size, stride = 10_000, 203
	var searches []drive.Call
	for operations := range slices.Chunk(shop.Catalog(size), stride) {
		searches = append(searches, searchFor(operations[0]))
	}
	firstAndLater := func(server *drive.Server) ([]time.Duration, error) {
		first, err := server.Once(searches[0])
		if err != nil {
			return nil, err
		}
		later, err := latencyOf(b.batch, 0, searches...)(server)
		return append([]time.Duration{first}, later...), err
	}
	method := fmt.Sprintf("Latency of POST /search over 10,000 capabilities, one call at a time. Each of the %d phrases shares a word "+
		"with every capability, which is the worst case, and must find its own first.", len(searches))
	return contest{method, []workload{{
		timed("The first search, which builds the index", "Later searches"),
		serving(drive.REST, firstAndLater, withCatalog(size, b.ours())...),
	}}}, nil
}

func searchFor(operation shop.Operation) drive.Call {
	type found struct {
		Matches []named `json:"matches"`
	}
	return drive.Call{Name: "search", Input: drive.JSON(map[string]string{"query": operation.Phrase}), Check: drive.Satisfies(func(f found) error {
		if len(f.Matches) == 0 {
			return errors.New("no match")
		}
		return expect("the best match", f.Matches[0].Name, operation.Name)
	})}
}

func (b bench) catalog(context.Context) (contest, error) {
	const size = 1000
	operations := shop.Catalog(size)
	type openAPI struct {
		Paths map[string]struct{} `json:"paths"`
	}
	hasPaths := drive.Satisfies(func(document openAPI) error {
		return listsAll(operations, "/", slices.Collect(maps.Keys(document.Paths)))
	})
	hasTools := drive.Satisfies(func(tools []named) error {
		var names []string
		for _, tool := range tools {
			names = append(names, tool.Name)
		}
		return listsAll(operations, "", names)
	})
	const method = "1,000 operations, all with the types of createOrder, so a contender that caches by type pays for one. " +
		"Start-up runs from the start of the process to the reply to its first call. One request at a time."
	return contest{method, []workload{
		{
			timed("REST start-up", "First /openapi.json, latency", "Later /openapi.json, CPU"),
			serving(drive.REST, b.startAndList(operations[0], hasPaths), withCatalog(size, b.ours(), b.huma())...),
		},
		{
			timed("MCP start-up on stdio", "First tools/list, latency", "Later tools/list, CPU"),
			serving(drive.MCPOverStdio, b.startAndList(operations[0], hasTools), withCatalog(size, b.mcpServers()...)...),
		},
	}}, nil
}

func listsAll(operations []shop.Operation, prefix string, listed []string) error {
	for _, operation := range operations {
		if !slices.Contains(listed, prefix+operation.Name) {
			return fmt.Errorf("%s is not listed", operation.Name)
		}
	}
	return nil
}

// startAndList times the first listing too, since a quick start may only have put that work off.
func (b bench) startAndList(operation shop.Operation, isComplete drive.Check) probe {
	hello, list := createOrder(3), drive.Call{Check: isComplete}
	hello.Name = operation.Name
	return func(server *drive.Server) ([]time.Duration, error) {
		if _, err := server.Once(hello); err != nil {
			return nil, err
		}
		startUp := time.Since(server.Started)
		first, err := server.Once(list)
		if err != nil {
			return nil, err
		}
		later, err := server.CPUPerCall(list, drive.Load{InFlight: 1, Batch: b.batch})
		return []time.Duration{startUp, first, later}, err
	}
}
