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
		{"Łukasz", "Lukasz", 1, false, 0},
		{"Łukasz", "Lukasz", 2, false, 1},
		{"Øre", "Öre", 3, false, 1},
		{"straße", "strasse", 1, false, 0},
		{"straße", "strasse", 2, false, 1},
		{"æ", "af", 3, false, -1},
		{"日本", "日本", 3, false, 0},
	} {
		if got, unknown := collate(c.a, c.b, c.levels, c.numeric); unknown != "" || got != c.want {
			t.Errorf("%+v: got %d, %v", c, got, unknown)
		}
	}
	if _, unknown := collate("a", "日本", 3, false); unknown != "日" {
		t.Error("it claims an order for a script that it does not know")
	}
}
