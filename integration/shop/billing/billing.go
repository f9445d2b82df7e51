//go:build integration

// Package billing has types whose names the shop, or TypeScript, uses too.
package billing

// A Node is recursive, as the shop's own is.
type Node struct {
	Cents int   `json:"cents"`
	Next  *Node `json:"next"`
}

// An Item has other fields than the shop's.
type Item struct {
	Label string `json:"label"`
}

// A Failure has the name of the client's class, and of OpenAPI's schema for any failure.
type Failure struct {
	Causes []Failure `json:"causes,omitempty" doc:"Ends no comment: */"`
	Kind   string    `json:"kind" enum:"late,*/"`
}

func (Failure) Error() string { return "billing failed" }
