//go:build integration

package main

import (
	"context"
	"os"

	"github.com/ratstack/ratstack/capability"
)

type product struct {
	SKU string `json:"sku"`
}

type level struct {
	Units int `json:"units"`
}

type newerLevel struct {
	Units     int    `json:"units"`
	Warehouse string `json:"warehouse"`
}

type recalled struct {
	Batch int `json:"batch"`
}

func (recalled) Error() string { return "the product was recalled" }

// stock gains an output field and a failure with SHOP_NEWER set, as in a release after a client was printed.
func stock() []capability.Capability {
	const name, description = "checkStock", "Count the units in stock."
	if os.Getenv("SHOP_NEWER") == "" {
		return []capability.Capability{
			capability.Contract[product, level]{Name: name, Description: description}.Implement(always[product](level{7}, nil)),
		}
	}
	return []capability.Capability{
		capability.Contract[product, newerLevel]{
			Name: name, Description: description, Failures: []capability.Failure{capability.Fails[recalled](capability.Failed)},
		}.Implement(func(_ context.Context, p product) (newerLevel, error) {
			if p.SKU == "BAD-0001" {
				return newerLevel{}, recalled{12}
			}
			return newerLevel{7, "north"}, nil
		}),
	}
}
