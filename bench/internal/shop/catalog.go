package shop

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// CatalogVariable names the setting that makes a contender serve that many generated operations, and no others.
const CatalogVariable = "BENCH_CATALOG"

// An Operation is a name under which a contender serves [CreateOrder].
type Operation struct {
	Name, Description string
	// Phrase is how a person would search for it.
	Phrase string
}

// Operations lists what this process is asked to serve, and whether that is a generated catalog.
func Operations() (operations []Operation, generated bool) {
	if size, err := strconv.Atoi(os.Getenv(CatalogVariable)); err == nil {
		return Catalog(size), true
	}
	return []Operation{{Name: "createOrder", Description: "Place an order and price it."}}, false
}

// Catalog makes up to 10,000 operations, each from a verb, a state and a noun.
func Catalog(size int) []Operation {
	verbs := strings.Fields("approve archive assign audit cancel clone export flag forecast import lock merge print publish reject renew restore review split transfer")
	states := strings.Fields("Annual Bulk Damaged Digital Disputed Domestic Draft Expired Foreign Fragile Internal Legacy Overdue Partial Pending Prepaid Recurring Seasonal Urgent Wholesale")
	nouns := strings.Fields("Account Bid Booking Budget Claim Contract Deposit Estimate Invoice Lease Ledger License Loan Manifest Pallet Parcel Payment Permit Quote Rebate Refund Subscription Ticket Voucher Warranty")
	operations := make([]Operation, size)
	for i := range operations {
		verb, state, noun := verbs[i%len(verbs)], states[i/len(verbs)%len(states)], nouns[i/len(verbs)/len(states)]
		object := strings.ToLower(state + " " + noun)
		operations[i] = Operation{
			Name:        verb + state + noun,
			Description: fmt.Sprintf("Lets a clerk %s one %s and tells the customer what it costs.", verb, object),
			Phrase:      fmt.Sprintf("how do I %s the %ss of a customer", verb, object),
		}
	}
	return operations
}
