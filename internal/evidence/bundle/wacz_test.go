package bundle

import (
	"archive/zip"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/report"
)

// These are the checks of wacz/validate.py in webrecorder/py-wacz, at 090bb229.
func TestABundleMeetsTheChecksOfPyWACZ(t *testing.T) {
	t.Parallel()
	log, _ := auditOfLog(t)
	for _, out := range []string{auditOf(t, twoSites()...), log, run(t, report.Options{}, testdata("format-1/crawl.warc"))} {
		file, _ := export(t, Request{Out: out})
		f := unzip(file)
		var description dataPackage
		var digest resource
		must(0, json.Unmarshal(f[packageFile], &description))
		must(0, json.Unmarshal(f[digestFile], &digest))
		if description.WACZVersion != "1.1.1" || description.Profile != "data-package" || digest.Hash != hashOf(f[packageFile]) {
			t.Errorf("%s", f[packageFile])
		}
		var names []string
		for _, r := range description.Resources {
			// It looks a file up by the last two steps of its path. Frictionless needs names of its own form, once each.
			if strings.Count(r.Path, "/") != 1 || r.Hash != hashOf(f[r.Path]) || r.Bytes != int64(len(f[r.Path])) ||
				!regexp.MustCompile(`^[-a-z0-9._]+$`).MatchString(r.Name) || slices.Contains(names, r.Name) || r.Type != "file" {
				t.Errorf("%+v", r)
			}
			names = append(names, r.Name)
		}
		hasWARC := slices.ContainsFunc(description.Resources, func(r resource) bool { return path.Dir(r.Path) == "archive" })
		if len(names) != len(f)-2 || !hasWARC || f[indexFile] == nil || f[pagesFile] == nil {
			t.Errorf("%q", names)
		}
		archive := must(zip.OpenReader(file))
		for _, member := range archive.File {
			if member.Method != zip.Store {
				t.Errorf("%s is compressed", member.Name)
			}
		}
		must(0, archive.Close())
	}
}
