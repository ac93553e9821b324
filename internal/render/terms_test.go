package render

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

func TestEachLossInTheManualHasARemedy(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(sharedtest.Root(), "docs", "output.md"))
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `(\\w+)` \\| (?:yes|either) \\|").FindAllStringSubmatch(string(manual), -1)
	for _, row := range rows {
		if lossRemedies[row[1]] == "" {
			t.Errorf("lossRemedies lacks %s", row[1])
		}
	}
	if len(rows) < len(lossRemedies) {
		t.Errorf("the manual has %d codes that lose records, and there are %d remedies", len(rows), len(lossRemedies))
	}
}

func TestEachPurposeHasWords(t *testing.T) {
	for _, crawler := range crawlers.All() {
		if purposes[crawler.Purpose] == "" {
			t.Errorf("purposes lacks %s", crawler.Purpose)
		}
	}
}
