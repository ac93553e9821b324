package bundle

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

const firstArchive = "archive/000001.warc.gz"

func gunzip(data []byte) []byte { return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(data))))) }

func wantDifference(t *testing.T, path, phrase string) {
	t.Helper()
	if all := strings.Join(verify(t, path).Differences, "\n"); !strings.Contains(all, phrase) {
		t.Errorf("no %q in:\n%s", phrase, all)
	}
}

func TestEveryChangeIsNamed(t *testing.T) {
	t.Parallel()
	crawl := twoSites()
	path, _ := export(t, Request{Out: auditOf(t, crawl...), URLs: []string{site + "/x/1"}})
	sound := unzip(path)
	if v := verify(t, sound.zip(t)); v.DifferenceCount > 0 {
		t.Fatalf("zipping it again makes it fail: %+v", v)
	}
	changed := func(phrase string, change func(files)) {
		t.Helper()
		f := maps.Clone(sound)
		change(f)
		wantDifference(t, f.zip(t), phrase)
	}
	forged := func(phrase string, change func(files)) {
		t.Helper()
		changed(phrase, func(f files) {
			change(f)
			f.rehash()
		})
	}
	for name := range sound {
		changed(name+" is missing", func(f files) { delete(f, name) })
		changed(name, func(f files) { f[name] = append([]byte("x"), f[name]...) })
	}
	changed(packageFile+" has the hash", func(f files) { f.replace(packageFile, "rfc9309", "google") })
	changed(digestFile+" says", func(f files) { f.replace(digestFile, "sha256:", "sha256:0") })

	for i, name := range []string{"warcinfo", "request " + rules, "response " + rules, "request " + site, "response " + site} {
		forged("("+name, func(f files) { f[firstArchive] = warctest.Gzip(slices.Delete(slices.Clone(crawl[:5]), i, i+1)...) })
		forged("("+name, func(f files) {
			records := slices.Clone(crawl[:5])
			records[i] = bytes.Replace(records[i], []byte("2025-"), []byte("2024-"), 1)
			f[firstArchive] = warctest.Gzip(records...)
		})
	}
	forged("does not match its own WARC-Payload-Digest", func(f files) {
		page := bytes.Replace(crawl[4], []byte("page"), []byte("fake"), 1)
		f[firstArchive] = warctest.Gzip(append(crawl[:4:4], page)...)
		for _, list := range []string{recordsFile, findingsFile} {
			f.replace(auditFolder+list, hashOf(crawl[4])[len("sha256:"):], hashOf(page)[len("sha256:"):])
		}
	})

	for _, c := range [][3]string{
		{"/x/1", "/x/9", "url is"}, {"12:01:00", "12:01:01", "fetch_time is"}, {"AlphaBot,", "OtherBot,", "crawler is"},
		{"AlphaBot,dis", "*,dis", "agent is"}, {",disallowed", ",allowed", "verdict is"}, {": /x,", ": /,", "rule is"},
		{",2,", ",1,", "rule_line is"}, {"crawl.warc", "other.warc", "warc_filename is"},
		{",breach", ",what_if", "finding is"},
		{hashOf(crawl[4])[len("sha256:"):], "", "does not list"},
	} {
		forged(c[2], func(f files) { f.replace(auditFolder+findingsFile, c[0], c[1]) })
	}
	forged("capture of "+site+"/x/1 that findings.csv does not list", func(f files) {
		f[auditFolder+findingsFile] = regexp.MustCompile(`\n.+`).ReplaceAll(f[auditFolder+findingsFile], nil)
	})
}

func TestADigestThatFailedInTheSourceIsOnlyNoted(t *testing.T) {
	crawl := twoSites()
	crawl[4] = bytes.Replace(crawl[4], []byte("page"), []byte("fake"), 1)
	path, summary := export(t, Request{Out: auditOf(t, crawl...)})
	for _, v := range []*Verification{summary, verify(t, path)} {
		if v.DifferenceCount > 0 || len(v.Notes) != 1 || !strings.Contains(v.Notes[0], "already so in the source") {
			t.Errorf("%+v", v)
		}
	}
}

func TestABundleIsNotTrusted(t *testing.T) {
	path, _ := export(t, Request{Out: auditOf(t, twoSites()...)})
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	f := unzip(path)
	f["../../outside.txt"] = []byte("text")
	wantDifference(t, f.zip(t), "is not a file of a bundle")
	if left := must(os.ReadDir(temp)); len(left) > 0 {
		t.Errorf("it left %v", left)
	}

	// If the option were obeyed, the missing file would end the audit.
	f = unzip(path)
	f.replace(packageFile, `"robots": []`, `"robots": ["`+filepath.ToSlash(temp)+`/missing"]`)
	f.rehash()
	if v := verify(t, f.zip(t)); v.DifferenceCount > 0 {
		t.Errorf("%+v", v)
	}
	f.replace(packageFile, `"supplied":[]`, `"supplied":[{"origin":"`+site+`","path":"../bundle.wacz"}]`)
	f.rehash()
	wantDifference(t, f.zip(t), `"../bundle.wacz", is missing`)

	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	must(w.CreateRaw(&zip.FileHeader{Name: reportFile, Method: zip.Deflate, UncompressedSize64: 1 << 40}))
	must(0, w.Close())
	wantDifference(t, writeFile(t, "bomb.wacz", bomb.Bytes()), "expands to far more")
	wantDifference(t, writeFile(t, "text.wacz", []byte("text")), "not a zip file")
}

func TestOutsizedListsAreRefusedOrStreamed(t *testing.T) {
	t.Parallel()
	path, _ := export(t, Request{Out: auditOf(t, twoSites()...)})
	for _, c := range [][4]string{
		{packageFile, `"resources": [`, strings.Repeat("{},", maxJSONObjects), "400,000 objects"},
		{packageFile, `"robots": [`, strings.Repeat(`"",`, maxJSONValues), "3 million values"},
		{auditFolder + findingsFile, "\n", strings.Repeat(",", maxLineBytes), "within 4 MiB"},
	} {
		f := unzip(path)
		f.replace(c[0], c[1], c[1]+c[2])
		wantDifference(t, f.zip(t), c[3])
	}
	for list, phrase := range map[string]string{findingsFile: "far more captures", recordsFile: "was removed"} {
		f := unzip(path)
		lines := bytes.SplitAfter(f[auditFolder+list], []byte("\n"))
		f[auditFolder+list] = append(f[auditFolder+list], bytes.Repeat(lines[len(lines)-2], 2*maxMessages)...)
		f.rehash()
		if v := verify(t, f.zip(t)); !strings.Contains(fmt.Sprint(v.Differences), phrase) {
			t.Errorf("%s: %d differences: %.500q", list, v.DifferenceCount, v.Differences)
		}
	}
}
