package ratstack_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func TestTheReadmesAppIsOneThatCompiles(t *testing.T) {
	_, app, _ := strings.Cut(read(t, "examples/orders/main.go"), "\n")
	if !strings.Contains(read(t, "README.md"), "```go\n"+app+"```") {
		t.Error("README.md and examples/orders/main.go differ")
	}
}

func TestTheDocsLinkToFilesThatExist(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md") {
		prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(read(t, page), "")
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+\.\w+)[#)]`).FindAllStringSubmatch(prose, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
