package bundle

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/testkit/browsertest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

// unzipTo writes the files into a new folder.
func (f files) unzipTo(t *testing.T) string {
	top := folder(t.TempDir())
	for name, content := range f {
		must(0, writeOutput(top.path(name), content))
	}
	return string(top)
}

func TestThePageLeadsItsReaderToTheRecords(t *testing.T) {
	t.Parallel()
	manyNames := strings.Repeat("User-agent: OtherBot\n", 20)
	path, _ := export(t, Request{Out: auditOf(t,
		warctest.Response(rules, at(0), 200, manyNames+"User-agent: AlphaBot\n"+manyNames+"Disallow: /x\n"),
		warctest.Request(site+"/x/1", at(1), "AlphaBot"), warctest.Response(site+"/x/1", at(1), 200, "first"),
		warctest.Response("http://b.example/robots.txt", at(2), 503, ""),
		warctest.Request("http://b.example/2", at(3), "BetaBot"), warctest.Response("http://b.example/2", at(3), 200, "second"),
		warctest.Response("http://b.example/3", at(4), 200, "third"))})
	top := unzip(path).unzipTo(t)
	page := browsertest.Open(t, filepath.Join(top, "audit", reportFile))

	opening := browsertest.Evaluate[string](page, `document.querySelector("header").innerText`)
	wantHolds(t, opening, true, "3 captures of 2 sites, with 3 disallowed")
	findings := page.Rows("findings")
	if len(findings) != 2 {
		t.Fatalf("%q", findings)
	}
	wantHolds(t, strings.Join(findings[0], "|"), true, "Breach:\u00a02|", "For 1 of them no rule decided", "|AlphaBot (1), BetaBot (1)")
	wantHolds(t, strings.Join(findings[1], "|"), true, "Unidentified:\u00a01|")

	rows := browsertest.Evaluate[[][]string](page, `[...document.querySelectorAll(".disallowed > tbody > tr")]
		.map(row => ["strong", ".record", ".robots", ".lines"].map(part => row.querySelector(part)?.innerText ?? ""))`)
	if len(rows) != 3 {
		t.Fatalf("%q", rows)
	}
	wantHolds(t, rows[0][3], true, "21\tUser-agent: AlphaBot", "> 42\tDisallow: /x")
	for _, row := range rows {
		robots := row[0][:len(site)] + "/robots.txt"
		for place, target := range map[string]string{row[1]: row[0], row[2]: robots} {
			var file string
			var offset int
			must(fmt.Sscanf(place, "%s at byte %d", &file, &offset))
			header, _, _ := bytes.Cut(gunzip(must(os.ReadFile(filepath.Join(top, file)))[offset:]), []byte("\r\n\r\n"))
			wantHolds(t, string(header), true, "WARC-Type: response", "URI: "+target+"\r\n")
		}
	}
	page.Do(chromedp.EmulateViewport(390, 800))
	if width := browsertest.Evaluate[int](page, `document.documentElement.scrollWidth`); width > 390 {
		t.Errorf("a phone needs %d pixels", width)
	}
}

func TestAnEditedPageOrIndexFails(t *testing.T) {
	t.Parallel()
	path, _ := export(t, Request{Out: auditOf(t, twoSites()...)})
	for _, name := range new(auditInfo).derivedFiles() {
		f := unzip(path)
		f.replace(name, "/x/1", "/x/9")
		f.rehash()
		wantDifference(t, f.zip(t), name+" is not the one")

		f.replace(packageFile, software(), "robotsaudit v9")
		f.rehash()
		wantDifference(t, f.zip(t), name+" is not the one")
	}
	f := unzip(path)
	f.replace(packageFile, `"format_version": 2`, `"format_version": 1`)
	f.rehash()
	wantDifference(t, f.zip(t), "audit/report.html is not a file of a bundle in format 1")
}

// If this fails after a change to the page, the index or pages.jsonl, raise formatVersion and store a sample of it.
func TestTheStoredBundleOfEachFormatVerifies(t *testing.T) {
	t.Parallel()
	for format := 2; format <= formatVersion; format++ {
		v := verify(t, testdata(fmt.Sprintf("format-%d/bundle.wacz", format)))
		if v.DifferenceCount > 0 || v.info.FormatVersion != format || v.Judged < v.Disallowed {
			t.Errorf("format %d: %+v", format, v)
		}
		if format == formatVersion && len(v.Findings) != len(analyze.Findings) {
			t.Errorf("the sample has %d findings, and so would not show a change to the words of the others", len(v.Findings))
		}
	}
}

func TestAnUnzippedBundleVerifies(t *testing.T) {
	t.Parallel()
	path, summary := export(t, Request{Out: auditOf(t, twoSites()...)})
	top := unzip(path).unzipTo(t)
	if v := verify(t, top); v.DifferenceCount > 0 || v.Judged != 2 || v.PackageHash != summary.PackageHash {
		t.Errorf("%+v", v)
	}
	page := filepath.Join(top, "audit", reportFile)
	must(0, os.WriteFile(page, nil, 0o666))
	wantDifference(t, top, "audit/report.html has the hash")
	if must(0, os.Remove(page)); os.Symlink(path, page) == nil {
		wantDifference(t, top, "is a link")
	}
}
