package nearest_test

import (
	"testing"

	"github.com/ratstack/ratstack/internal/nearest"
)

func TestHint(t *testing.T) {
	names := []string{"a", "cancelOrder", "createOrder", "createOrders", "listSkus", "echo", "refundOrder"}
	for typed, want := range map[string]string{
		"create_order": `; did you mean "createOrder"?`,
		"LISTSKUS":     `; did you mean "listSkus"?`,
		"ehco":         `; did you mean "echo"?`,
		"dropOrder":    `; the nearest are "createOrder", "cancelOrder", "createOrders", "refundOrder", "echo"`,
	} {
		if got := nearest.Hint(typed, names); got != want {
			t.Errorf("%s gives %s", typed, got)
		}
	}
	if got := nearest.Hint("a", nil); got != "" {
		t.Errorf("no names give %s", got)
	}
}
