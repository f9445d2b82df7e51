package ratstack_test

import (
	"context"
	"errors"
	"testing"

	"github.com/ratstack/ratstack"
	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/need"
	"github.com/ratstack/ratstack/ratstacktest"
	"github.com/ratstack/ratstack/surface/rest"
)

type Item struct {
	SKU string `json:"sku"`
}

var Quote = capability.Contract[Item, int]{Name: "quote", Description: "Give an item's price in cents.", ReadOnly: true}

// A PriceList is a port: an interface named for the app's job.
type PriceList interface {
	Price(ctx context.Context, sku string) (int, error)
}

// Prices is its key. Default opens it on first use, unless a cartridge provides it or a test swaps it.
var Prices = need.Key[PriceList]{Name: "prices", Default: func(context.Context) (PriceList, error) {
	return nil, errors.New("this is where the app would connect to its supplier")
}}

func quote(ctx context.Context, prices PriceList, item Item) (int, error) {
	return prices.Price(ctx, item.SKU)
}

// Pricing is the app's own cartridge. It hands the handler its dependency.
type Pricing struct{}

func (Pricing) Setup(s *ratstack.Setup) error {
	s.Add(Quote.Implement(need.Bind(Prices.Require(s), quote)))
	return nil
}

func pricingApp() ratstack.App {
	return ratstack.App{Name: "pricing", Cartridges: []ratstack.Cartridge{Pricing{}, rest.Cartridge{}}}
}

type flatPrice int

func (p flatPrice) Price(context.Context, string) (int, error) { return int(p), nil }

// A handler gets a dependency, and a stand-in is swapped for it.
func Example_dependency() {
	app := pricingApp()
	app.Swaps = []need.Swap{Prices.Swap(flatPrice(250))}

	instance, err := app.Start()
	if err != nil {
		panic(err)
	}
	instance.Run(context.Background(), []string{"quote", "--sku", "ABC-1001"}, ratstack.Streams{})
	// Output: 250
}

// In a test, the same swap holds on every surface.
func TestQuote(t *testing.T) {
	app := pricingApp()
	app.Swaps = []need.Swap{Prices.Swap(flatPrice(250))}
	ratstacktest.Run(t, app, ratstacktest.Returns("a price", Quote, Item{SKU: "ABC-1001"}, 250))
}
