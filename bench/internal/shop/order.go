// Package shop holds the types and handlers that every contender serves, so that only the frameworks differ.
package shop

import "context"

// An Order is the input of createOrder. ratstack and huma both read these tags.
type Order struct {
	CustomerID  string  `json:"customerId" pattern:"^cus_[a-z0-9]{8}$" doc:"Who is buying"`
	Email       string  `json:"email" maxLength:"254" pattern:"^[^@ ]+@[^@ ]+$"`
	Currency    string  `json:"currency" enum:"USD,EUR,GBP"`
	Priority    string  `json:"priority" enum:"standard,express" default:"standard"`
	Note        string  `json:"note,omitempty" maxLength:"40"`
	Coupon      *string `json:"coupon,omitempty" pattern:"^[A-Z0-9]{4,12}$"`
	Notify      bool    `json:"notify" default:"true"`
	ExternalRef int64   `json:"externalRef,omitempty" minimum:"0"`
	Shipping    Address `json:"shipping"`
	Items       []Item  `json:"items" minItems:"1" maxItems:"50"`
}

// DefaultOrder is what a contender that knows no defaults decodes into.
func DefaultOrder() Order { return Order{Priority: "standard", Notify: true} }

// An Address is where an order goes.
type Address struct {
	Name       string `json:"name" minLength:"1" maxLength:"80"`
	Line1      string `json:"line1" minLength:"1" maxLength:"120"`
	City       string `json:"city" minLength:"1" maxLength:"80"`
	PostalCode string `json:"postalCode" pattern:"^[A-Z0-9 -]{3,10}$"`
	Country    string `json:"country" enum:"US,DE,GB,JP"`
}

// An Item is one line of an order.
type Item struct {
	SKU            string `json:"sku" pattern:"^[A-Z]{3}-[0-9]{4}$"`
	Quantity       int    `json:"quantity" minimum:"1" maximum:"100"`
	UnitPriceCents int    `json:"unitPriceCents" minimum:"0" maximum:"10000000"`
}

// A Receipt is the output of createOrder.
type Receipt struct {
	TotalCents  int      `json:"totalCents"`
	Priority    string   `json:"priority"`
	Notify      bool     `json:"notify"`
	ExternalRef int64    `json:"externalRef"`
	Warnings    []string `json:"warnings"`
}

// OutOfStock is the failure that createOrder declares.
type OutOfStock struct {
	SKU string `json:"sku"`
}

func (e OutOfStock) Error() string { return e.SKU + " is out of stock" }

// CreateOrder prices an order.
func CreateOrder(_ context.Context, order Order) (Receipt, error) {
	receipt := Receipt{Priority: order.Priority, Notify: order.Notify, ExternalRef: order.ExternalRef, Warnings: []string{}}
	for _, item := range order.Items {
		if item.SKU == "OUT-0000" {
			return Receipt{}, OutOfStock{item.SKU}
		}
		receipt.TotalCents += item.Quantity * item.UnitPriceCents
	}
	return receipt, nil
}
