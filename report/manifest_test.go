package report

import (
	"encoding/json"
	"slices"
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

func TestOptionsReadByInBothItsForms(t *testing.T) {
	for text, want := range map[string][]string{
		`{"every": "day", "by": "rank:1,2"}`: {"rank:1,2"}, `{"every": "day", "by": ["tld", "kind"]}`: {"tld", "kind"},
		`{"every": "day"}`: nil,
	} {
		var o Options
		if err := json.Unmarshal([]byte(text), &o); err != nil || o.Every != "day" || !slices.Equal(o.By, want) {
			t.Errorf("%s gives %+v, %v", text, o, err)
		}
	}
}
