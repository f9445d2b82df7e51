// Package testapp is the small shop that the library's own tests share.
package testapp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/schema"
)

// Secret stands for what no caller may see.
const Secret = "swordfish"

type (
	// A Basket has a field of each common kind.
	Basket struct {
		Buyer    string   `json:"buyer" pattern:"^[a-z]+$" doc:"Who pays"`
		Speed    string   `json:"speed" enum:"slow,fast" default:"slow"`
		Wrap     bool     `json:"wrap" default:"true"`
		Note     *string  `json:"note,omitempty" maxLength:"3"`
		OrderRef int64    `json:"orderRef,omitempty"`
		Labels   []string `json:"labels,omitempty"`
		ShipTo   Place    `json:"shipTo"`
		Lines    []Line   `json:"lines" minItems:"1"`
	}
	// A Place is a nested struct.
	Place struct {
		City    string `json:"city" minLength:"1"`
		Country string `json:"country" enum:"DE,JP" default:"DE"`
	}
	// A Line is an item of a list.
	Line struct {
		Item  string `json:"item"`
		Count int    `json:"count" minimum:"1" default:"1"`
	}
	// SoldOut is a declared failure.
	SoldOut struct {
		Item string `json:"item"`
	}
	// A Text is the plainest input.
	Text struct {
		Text string `json:"text"`
	}
	// A Tree is recursive.
	Tree struct {
		Name string `json:"name" minLength:"1"`
		Kids []Tree `json:"kids,omitempty"`
	}
	// Oddities are the values that surfaces tend to mangle.
	Oddities struct {
		Any   any                     `json:"any,omitzero"`
		Raw   jsontext.Value          `json:"raw,omitzero"`
		Float float64                 `json:"float,omitzero"`
		Wait  time.Duration           `json:"wait,omitzero"`
		Bytes []byte                  `json:"bytes,omitzero"`
		ByID  map[int]string          `json:"byId,omitzero"`
		Patch schema.Nullable[string] `json:"patch,omitzero"`
	}
)

func (e SoldOut) Error() string { return e.Item + " is sold out" }

// The shop's contracts.
var (
	Buy = capability.Contract[Basket, Basket]{
		Name:        "buyBasket",
		Description: "Buy what is in a basket.",
		Failures:    []capability.Failure{capability.Fails[SoldOut](capability.Conflict)},
	}
	List      = capability.Contract[struct{}, []string]{Name: "listItems", Description: "List the goods on sale.", ReadOnly: true, Public: true}
	Echo      = capability.Contract[Text, Text]{Name: "echo", Description: "Repeat a text.", ReadOnly: true}
	Reflect   = capability.Contract[Oddities, Oddities]{Name: "reflect", Description: "Return awkward values unchanged."}
	Count     = capability.Contract[Tree, int]{Name: "countNodes", Description: "Count a tree's nodes."}
	Refund    = capability.Contract[Text, Text]{Name: "refund", Description: "Give money back.", Destructive: true, NeedsApproval: true}
	Misbehave = capability.Contract[Text, Line]{Name: "misbehave", Description: "Go wrong in the way that the text says."}
)

// New returns the shop, which logs nothing, with these cartridges.
func New(cartridges ...ratstack.Cartridge) ratstack.App {
	return ratstack.App{
		Name:    "shop",
		Version: "1.2.3",
		Capabilities: []capability.Capability{
			Buy.Implement(buy),
			List.Implement(func(context.Context, struct{}) ([]string, error) { return nil, nil }),
			Echo.Implement(Identity),
			Reflect.Implement(Identity),
			Count.Implement(count),
			Refund.Implement(Identity),
			Misbehave.Implement(misbehave),
		},
		Cartridges: cartridges,
		Logger:     slog.New(slog.DiscardHandler),
	}
}

// Identity is a handler that returns its input.
func Identity[T any](_ context.Context, in T) (T, error) { return in, nil }

func buy(_ context.Context, basket Basket) (Basket, error) {
	for _, line := range basket.Lines {
		if line.Item == "gone" {
			return Basket{}, fmt.Errorf("warehouse %s: %w", Secret, &SoldOut{line.Item})
		}
	}
	return basket, nil
}

// count takes the call path again for each subtree.
func count(ctx context.Context, tree Tree) (int, error) {
	total := 1
	for _, kid := range tree.Kids {
		n, err := Count.Call(ctx, kid)
		if err != nil {
			return 0, err
		}
		total += n
	}
	return total, nil
}

func misbehave(_ context.Context, how Text) (Line, error) {
	switch how.Text {
	case "panic":
		panic(Secret)
	case "bad output":
		return Line{Item: Secret}, nil
	case "unavailable":
		return Line{}, fmt.Errorf("%s: %w", Secret, capability.UnavailableError("come back later"))
	case "undeclared":
		return Line{}, SoldOut{Secret}
	}
	return Line{}, errors.New(Secret)
}
