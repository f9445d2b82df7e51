//go:build integration

package main

import (
	"net/netip"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ratstack/ratstack/capability"
	"github.com/ratstack/ratstack/integration/shop/billing"
	"github.com/ratstack/ratstack/schema"
)

// The published names of these types are those of TypeScript's globals.
type (
	node struct {
		Name     string `json:"name" minLength:"1"`
		Children []node `json:"children,omitempty"`
	}
	promise struct {
		Kept   bool   `json:"kept"`
		Broken *Error `json:"broken,omitzero"`
	}
	// An Error and a promise refer to each other.
	Error struct {
		Times int      `json:"times"`
		Retry *promise `json:"retry,omitzero"`
	}
	array  []array
	record map[string]record
	object struct {
		Request requestInit `json:"request"`
	}
	requestInit struct {
		Tries int `json:"tries"`
	}
)

type page[T any] struct {
	Items []T      `json:"items"`
	Next  *page[T] `json:"next,omitzero"`
}

type tangle struct {
	Tree    node               `json:"tree" doc:"A recursive type"`
	Ledger  billing.Node       `json:"ledger"`
	Promise promise            `json:"promise"`
	Lists   array              `json:"lists"`
	Maps    record             `json:"maps"`
	Object  object             `json:"object"`
	Ordered page[item]         `json:"ordered"`
	Billed  page[billing.Item] `json:"billed"`
}

type rank int

func (rank) Enum() []rank { return []rank{-1, 0, 1} }

type stamped struct {
	At time.Time `json:"at"`
}

type values struct {
	stamped
	Wait     time.Duration            `json:"wait" default:"1m30s"`
	Bytes    []byte                   `json:"bytes"`
	Digest   [4]byte                  `json:"digest" example:"AAECAw=="`
	Signed   int64                    `json:"signed"`
	Unsigned uint64                   `json:"unsigned"`
	Huge     int64                    `json:"huge" enum:"1,9007199254740993"`
	Quoted   int64                    `json:"quoted,string" minimum:"0"`
	Ratio    float64                  `json:"ratio" exclusiveMinimum:"0" multipleOf:"0.25"`
	Rank     rank                     `json:"rank"`
	Host     netip.Addr               `json:"host" example:"127.0.0.1"`
	Pair     [2]bool                  `json:"pair"`
	Gaps     []*string                `json:"gaps"`
	Anything any                      `json:"anything"`
	Raw      jsontext.Value           `json:"raw"`
	Maybe    *currency                `json:"maybe"`
	Cleared  schema.Nullable[address] `json:"cleared,omitzero"`
	ByNumber map[int]string           `json:"byNumber" example:"{\"-3\":\"x\"}"`
	ByEnum   map[currency]int         `json:"byEnum" example:"{\"EUR\":1}"`
	ByRank   map[rank]bool            `json:"byRank" example:"{\"-1\":true}"`
	ByHost   map[netip.Addr][]float64 `json:"byHost" example:"{\"::1\":[0.5]}"`
	Old      string                   `json:"old,omitempty" deprecated:"true"`
}

const markup = `</script><img src="x"> <!-- {{script}} */ ${x}`

type oddKeys struct {
	Spaced      string `json:"with space" doc:"</script><img src=x> */ \u2028 @ts-ignore" example:"it's \"*/\" <b>"`
	Pointer     int    `json:"a/b~c" maximum:"9"`
	Digit       bool   `json:"1st"`
	Foreign     string `json:"größe"`
	New         string `json:"new"`
	Constructor string `json:"constructor"`
	Input       string `json:"input"`
	Type        string `json:"type" enum:"*/,</script>"`
	Properties  string `json:"properties,omitempty"`
}

func awkward() []capability.Capability {
	return []capability.Capability{
		capability.Contract[tangle, tangle]{Name: "echoTangle", Description: "Repeat recursive and generic types."}.Implement(echo),
		capability.Contract[values, values]{Name: "echoValues", Description: "Repeat every kind of value."}.Implement(echo),
		capability.Contract[node, node]{Name: "echoTree", Description: "Repeat a type that is recursive at its root."}.Implement(echo),
		capability.Contract[oddKeys, oddKeys]{Name: "new", Description: "Repeat odd keys.\n\n" + markup}.Implement(echo),
		capability.Contract[none, []node]{Name: "forest", Description: "List trees."}.Implement(always[none]([]node{{Name: "oak"}}, nil)),
		capability.Contract[none, *node]{Name: "noTree", Description: "Give null."}.Implement(always[none, *node](nil, nil)),
		capability.Contract[none, any]{Name: "toString", Description: "Give anything."}.Implement(always[none, any](markup, nil)),
		capability.Contract[none, record]{Name: "constructor"}.Implement(always[none](record{"a": nil}, nil)),
		capability.Contract[none, none]{
			Name: "bill", Description: "Fail with a recursive type.", Failures: []capability.Failure{capability.Fails[billing.Failure](capability.Failed)},
		}.Implement(always[none](none{}, billing.Failure{Kind: "late", Causes: []billing.Failure{{Kind: "*/"}}})),
	}
}
