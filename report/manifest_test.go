package report

import (
	"strings"
	"testing"
)

func TestReadManifestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		``:                                    "not written by robotsaudit",
		`{"name": "another tool's"}`:          "not written by robotsaudit",
		`{"format_version": 1, "totals": []}`: "damaged",
		`{"format_version": 2, "totals": []}`: "upgrade robotsaudit",
	} {
		if _, err := ReadManifest(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
