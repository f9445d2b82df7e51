//go:build (linux || darwin || windows) && (amd64 || arm64)

package guest

import "testing"

// The orders are those of Intl.Collator("en").
func TestCollate(t *testing.T) {
	for _, c := range []struct {
		a, b    string
		levels  int
		numeric bool
		want    int
	}{
		{"a", "B", 3, false, -1},
		{"a", "A", 3, false, -1},
		{"a", "A", 2, false, 0},
		{"É", "e", 2, false, 1},
		{"É", "e", 1, false, 0},
		{"éa", "eb", 3, false, -1},
		{"e\u0301", "é", 3, false, 0},
		{"O’B", "O'C", 3, false, -1},
		{"a_b", "a-b", 3, false, -1},
		{"a10", "a9", 3, false, -1},
		{"a10", "a9", 3, true, 1},
		{"a01", "a1", 3, true, 0},
		{"日本", "日本", 3, false, 0},
	} {
		if got, ok := collate(c.a, c.b, c.levels, c.numeric); !ok || got != c.want {
			t.Errorf("%+v: got %d, %v", c, got, ok)
		}
	}
	if _, ok := collate("a", "日本", 3, false); ok {
		t.Error("it claims an order for a script that it does not know")
	}
}
