package problem

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

func TestManualExplainsEachCode(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(sharedtest.Root(), "docs", "*.md")) // fails only for a bad pattern
	// A row has the code, whether it loses records, the cause, and what to do.
	listed := findAll(t, "(?m)^\\| `([a-z_]+)` \\| (?:yes|no|either) \\| [^|]{10,} \\| [^|]{7,} \\|\r?$", pages...)
	codes := findAll(t, `(?m)^\t\w+ += "([a-z_]+)"`, "problem.go")
	if len(codes) == 0 || !slices.Equal(listed, codes) {
		t.Errorf("the manual explains\n%q, and the codes are\n%q", listed, codes)
	}
}

// findAll returns what the pattern's first group matches in the files, sorted.
func findAll(t *testing.T, pattern string, files ...string) (found []string) {
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			found = append(found, string(match[1]))
		}
	}
	slices.Sort(found)
	return found
}
