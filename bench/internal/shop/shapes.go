package shop

import (
	"context"
	"fmt"
	"sync"
)

// A Signup is a small flat input.
type Signup struct {
	Name       string `json:"name" minLength:"1" maxLength:"80"`
	Email      string `json:"email" maxLength:"254"`
	Age        int    `json:"age" minimum:"13" maximum:"150"`
	Plan       string `json:"plan" enum:"free,team,enterprise"`
	Newsletter bool   `json:"newsletter"`
}

// Text is a string of any size.
type Text struct {
	Text string `json:"text" minLength:"1"`
}

// A Count is the answer where the input is what matters.
type Count struct {
	Count int `json:"count"`
}

// A Category is a recursive input.
type Category struct {
	Name     string     `json:"name" minLength:"1"`
	Children []Category `json:"children,omitempty"`
}

// Stock is an input made of maps: units by warehouse and product.
type Stock struct {
	Units map[string]map[string]int `json:"units"`
}

// A Page asks for the first products.
type Page struct {
	Limit int `json:"limit" minimum:"1" maximum:"10000"`
}

// A Product is about 100 bytes of JSON.
type Product struct {
	SKU        string   `json:"sku"`
	Name       string   `json:"name"`
	Aisle      int      `json:"aisle"`
	PriceCents int      `json:"priceCents"`
	Tags       []string `json:"tags"`
}

// Products is the whole range. It is made once, so that listing it times only the framework.
var Products = sync.OnceValue(func() []Product {
	products := make([]Product, 10_000)
	for i := range products {
		products[i] = Product{fmt.Sprintf("SKU-%04d", i), fmt.Sprint("Product number ", i), i % 20, 100 + i*37%9000, []string{"new", "on sale"}}
	}
	return products
})

// SignUp greets a new customer.
func SignUp(_ context.Context, signup Signup) (Text, error) {
	return Text{"Welcome, " + signup.Name}, nil
}

// Echo repeats a text.
func Echo(_ context.Context, text Text) (Text, error) { return text, nil }

// CountCategories counts the nodes of a tree.
func CountCategories(_ context.Context, root Category) (Count, error) { return Count{root.size()}, nil }

func (c Category) size() int {
	size := 1
	for _, child := range c.Children {
		size += child.size()
	}
	return size
}

// CountStock adds up the units.
func CountStock(_ context.Context, stock Stock) (Count, error) {
	var total Count
	for _, warehouse := range stock.Units {
		for _, units := range warehouse {
			total.Count += units
		}
	}
	return total, nil
}

// ListProducts gives a large output for a small input.
func ListProducts(_ context.Context, page Page) ([]Product, error) {
	return Products()[:page.Limit], nil
}
