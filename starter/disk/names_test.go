package disk

import "testing"

func TestShortNames(t *testing.T) {
	for name, want := range map[string]bool{"GIT~1": true, "env~12.loc": true, "a~b~2": true, "notes~": false, "~draft": false, "1~a": false} {
		if got := mayBeShortName(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
