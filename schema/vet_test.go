package schema

import (
	"reflect"
	"testing"
)

func TestATagThatLookupWouldPassOverIsRefused(t *testing.T) {
	for _, tags := range []reflect.StructTag{`maximum: "5"`, `maximum:5`, `json:"n",maximum:"5"`, `pattern:"\d"`, `Default:"5"`, `readonly:"true"`} {
		if vetTags(tags, false) == nil {
			t.Errorf("%s passes", tags)
		}
	}
	if err := vetTags(`json:"n"  query:"n" db:"a:b" x-note:"" readOnly:"false" pattern:"\\d"`, false); err != nil {
		t.Error(err)
	}
}
