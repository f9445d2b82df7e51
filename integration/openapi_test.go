//go:build integration

package integration

import (
	"testing"

	"github.com/go-json-experiment/json"
)

func TestRedoclyAcceptsTheOpenAPIDocument(t *testing.T) {
	document := write(t, t.TempDir(), "openapi.json", run(t, "curl", "--silent", "--show-error", "--fail", serve(t)+"/openapi.json"))
	var report struct {
		Problems []struct {
			Rule     string `json:"ruleId"`
			Message  string `json:"message"`
			Location []struct {
				Pointer string `json:"pointer"`
			} `json:"location"`
		} `json:"problems"`
	}
	check(t, json.Unmarshal([]byte(node(t, "node_modules/.bin/redocly", "lint", "--extends", "recommended", "--format", "json", document)), &report))
	// Warnings count too, but for one: an app has no licence to state.
	for _, problem := range report.Problems {
		if problem.Rule != "info-license" {
			t.Errorf("%s at %v: %s", problem.Rule, problem.Location, problem.Message)
		}
	}
}
