package tablefile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

func TestTheManualListsEveryName(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(sharedtest.Root(), "docs", "inputs.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, names := range [][]string{urlNames, fetchTimeNames, timeNames, {statusName},
		{fileName, offsetName, lengthName}} {
		if cell := "| `" + strings.Join(names, "`, `") + "` |"; !strings.Contains(string(manual), cell) {
			t.Errorf("the manual lacks %s", cell)
		}
	}
}
