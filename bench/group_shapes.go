package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/ratstack/ratstack/bench/internal/drive"
	"github.com/ratstack/ratstack/bench/internal/report"
	"github.com/ratstack/ratstack/bench/internal/shop"
)

func (b bench) shapes(context.Context) (contest, error) {
	// Each row first proves that its contenders validate: the pair of texts spoils the input.
	row := func(label string, call drive.Call, valid, spoiled string) workload {
		return workload{
			timed(fmt.Sprintf("%s (%s in)", label, report.Bytes(float64(len(call.Input))))),
			serving(drive.REST, cpuOf(call, b.load(), edited(call, isRefused, valid, spoiled)), b.ours(), b.huma()),
		}
	}
	return contest{b.httpLoad(), []workload{
		row("Flat, 5 fields", signUp(), "team", "gold"),
		row("A tree, 100 levels deep", countCategories(100), "Level 0", ""),
		row("50 maps of 40 numbers", countStock(50, 40), `"SKU-0000":0`, `"SKU-0000":"0"`),
		row("A list of 10,000 objects, 1 MB out", listProducts(), "10000", "0"),
		row("Mixed text, echoed", echo(5e6), `{"text":`, `{"text":"","other":`),
	}}, nil
}

func call[In, Out any](name string, input In, output Out) drive.Call {
	return drive.Call{Name: name, Input: drive.JSON(input), Check: drive.Gives(output)}
}

func signUp() drive.Call {
	signup := shop.Signup{Name: "Grace Hopper", Email: "grace.hopper@example.com", Age: 37, Plan: "team", Newsletter: true}
	return call("signUp", signup, shop.Text{Text: "Welcome, Grace Hopper"})
}

// countCategories sends a tree in which each level has three leaves and the next level.
func countCategories(depth int) drive.Call {
	tree := shop.Category{Name: "Level 0"}
	for level := 1; level < depth; level++ {
		tree = shop.Category{Name: fmt.Sprint("Level ", level), Children: []shop.Category{{Name: "Books"}, {Name: "Games"}, {Name: "Tools"}, tree}}
	}
	return call("countCategories", tree, shop.Count{Count: 1 + 4*(depth-1)})
}

func countStock(warehouses, products int) drive.Call {
	shelf := map[string]int{}
	for i := range products {
		shelf[fmt.Sprintf("SKU-%04d", i)] = i
	}
	stock := shop.Stock{Units: map[string]map[string]int{}}
	for i := range warehouses {
		stock.Units[fmt.Sprint("warehouse-", i)] = shelf
	}
	return call("countStock", stock, shop.Count{Count: warehouses * products * (products - 1) / 2})
}

func listProducts() drive.Call {
	return call("listProducts", shop.Page{Limit: len(shop.Products())}, shop.Products())
}

func echo(size int) drive.Call {
	var text strings.Builder
	writeText(&text, size)
	return call("echo", shop.Text{Text: text.String()}, shop.Text{Text: text.String()})
}
