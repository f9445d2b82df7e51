package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/bench/internal/drive"
	"github.com/ratstack/ratstack/bench/internal/shop"
)

// order is a valid order that leaves out the fields with defaults, and the receipt that it must get.
func order(items int) ([]byte, shop.Receipt) {
	receipt := shop.Receipt{Priority: "standard", Notify: true, ExternalRef: 90210}
	lines := make([]shop.Item, items)
	for i := range lines {
		lines[i] = shop.Item{SKU: fmt.Sprintf("ABC-%d", 1001+i), Quantity: 1 + i%5, UnitPriceCents: 1999 + 250*i}
		receipt.TotalCents += lines[i].Quantity * lines[i].UnitPriceCents
	}
	return fmt.Appendf(nil, `{"customerId":"cus_a1b2c3d4","email":"ada@example.com","currency":"EUR","note":"Ring twice",`+
		`"coupon":"SPRING25","externalRef":90210,"shipping":{"name":"Ada Lovelace","line1":"Unter den Linden 1",`+
		`"city":"Berlin","postalCode":"10117","country":"DE"},"items":%s}`, drive.JSON(lines)), receipt
}

func createOrder(items int) drive.Call {
	input, receipt := order(items)
	return drive.Call{Name: "createOrder", Input: input, Check: drive.Gives(receipt)}
}

// edited replaces each old text of the input, given in pairs, with the new one.
func edited(call drive.Call, check drive.Check, pairs ...string) drive.Call {
	call.Check = check
	for i := 0; i < len(pairs); i += 2 {
		call.Input = bytes.Replace(call.Input, []byte(pairs[i]), []byte(pairs[i+1]), 1)
	}
	return call
}

var isRefused = drive.Refuses(func(jsontext.Value) error { return nil })

// orderProofs show that a contender enforces each of the order's constraints, and that a default yields to a value.
func orderProofs() []drive.Call {
	long := strings.Repeat("x", 255)
	var proofs []drive.Call
	for _, fault := range [][2]string{
		{"cus_a1b2c3d4", "cus_1"}, {"ada@", "ada"}, {"ada@", long + "@"}, {"EUR", "YEN"},
		{"Ring twice", long}, {"SPRING25", "spring"}, {"90210", "-1"},
		{"Ada Lovelace", ""}, {"Ada Lovelace", long}, {"Unter den Linden 1", ""}, {"Unter den Linden 1", long},
		{"Berlin", ""}, {"Berlin", long}, {"10117", "1"}, {`"DE"`, `"FR"`}, {"ABC-1001", "abc"},
		{`"quantity":1`, `"quantity":0`}, {`"quantity":1`, `"quantity":101`}, {`"quantity":1`, `"quantity":"1"`},
		{"1999", "-1"}, {"1999", "10000001"},
		{`"currency":"EUR",`, ""}, {`"city":"Berlin",`, ""}, {`"quantity":1,`, ""},
		{`"note"`, `"priority"`}, {`"note"`, `"unknown"`}, {`"city"`, `"unknown":1,"city"`}, {`"sku"`, `"unknown":1,"sku"`},
	} {
		proofs = append(proofs, edited(createOrder(3), isRefused, fault[:]...))
	}
	_, explicit := order(3)
	explicit.Priority, explicit.Notify = "express", false
	return append(proofs,
		edited(createOrder(0), isRefused),
		edited(createOrder(51), isRefused),
		edited(createOrder(3), drive.Gives(explicit), `"note"`, `"priority":"express","notify":false,"note"`))
}

// failingOrder has three problems, and all must be reported.
func failingOrder() drive.Call {
	type refusal struct {
		Errors []struct{} `json:"errors"` // huma's
		Data   struct {
			Problems []struct{} `json:"problems"`
		} `json:"data"`
	}
	return edited(createOrder(3), drive.Refuses(func(r refusal) error {
		return expect("problems", len(r.Errors)+len(r.Data.Problems), 3)
	}), "EUR", "YEN", "10117", "1", `"quantity":1`, `"quantity":0`)
}

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %+v, want %+v", what, got, want)
	}
	return nil
}
