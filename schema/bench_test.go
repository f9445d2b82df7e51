package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ratstack/ratstack/schema"
)

type (
	invoice struct {
		Customer string        `json:"customer" pattern:"^cus_[a-z0-9]{8}$"`
		Email    string        `json:"email" maxLength:"254" pattern:"^[^@ ]+@[^@ ]+$"`
		Currency string        `json:"currency" enum:"USD,EUR,GBP"`
		Note     string        `json:"note" default:"none" minLength:"1"`
		Lines    []invoiceLine `json:"lines" minItems:"1"`
	}
	invoiceLine struct {
		SKU      string `json:"sku" pattern:"^[A-Z]{3}-[0-9]{4}$"`
		Quantity int    `json:"quantity" minimum:"1" maximum:"100"`
		Cents    int    `json:"unitPriceCents" minimum:"0" maximum:"10000000"`
	}
)

func BenchmarkInvoice(b *testing.B) {
	in, _ := schema.InputOf[invoice]()
	out, _ := schema.OutputOf[invoice]()
	for _, lines := range []int{3, 50} {
		data := fmt.Appendf(nil, `{"customer":"cus_a1b2c3d4","email":"buyer@example.com","currency":"EUR","lines":[%s]}`,
			strings.Repeat(`,{"sku":"ABC-1001","quantity":2,"unitPriceCents":1999}`, lines)[1:])
		value, err := in.Decode(data, schema.DecodeOptions{})
		if err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint("decode ", lines), func(b *testing.B) {
			for b.ReportAllocs(); b.Loop(); {
				_, _ = in.Decode(data, schema.DecodeOptions{})
			}
		})
		b.Run(fmt.Sprint("encode ", lines), func(b *testing.B) {
			for b.ReportAllocs(); b.Loop(); {
				_, _ = out.Encode(value)
			}
		})
	}
}
