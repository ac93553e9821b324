package bundle

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/historygen"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

var seeds = flag.Uint64("seeds", 6, "how many random histories to export")

func TestRandomHistoriesGiveTheSameFindings(t *testing.T) {
	t.Parallel()
	choices := []report.Options{
		{}, {Agent: []string{historygen.Agent}}, {Dialect: "google"}, {Dialect: "draft-1996", MaxAge: "2h"},
		{At: "ever"}, {Crawler: []string{historygen.Agent}},
	}
	for seed := range *seeds {
		crawl := historygen.Crawl(seed, 30)
		if seed%4 == 0 { // Its records then have no offsets.
			crawl[1] = warctest.Gzip(gunzip(crawl[1]))
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			a, b := writeFile(t, "a.warc.gz", crawl[0]), writeFile(t, "b.warc.gz", crawl[1])
			if roundTrip(t, choices[seed%uint64(len(choices))], a, b) == 0 {
				t.Error("the history has no finding")
			}
		})
	}
}

func TestEveryFormatIsCarried(t *testing.T) {
	t.Parallel()
	for _, path := range must(filepath.Glob(testdata("quirks/*.[wa]*"))) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if n := roundTrip(t, report.Options{}, path); n != 1 {
				t.Errorf("%d findings", n)
			}
		})
	}
}

func TestTimelinesAndRealCrawls(t *testing.T) {
	t.Parallel()
	star := report.Options{Agent: []string{"*"}}
	for _, n := range []int{
		roundTrip(t, star, testdata("timelines/a.warc.gz"), testdata("timelines/b.warc.gz")),
		roundTrip(t, report.Options{}, sharedtest.Path(t, "crawls/wget-obey/crawl.warc.gz")),
	} {
		if n == 0 {
			t.Error("a crawl has no finding")
		}
	}
}

// twoSites has a disallowed and an allowed capture of each of two sites. The second's robots.txt
// redirects to a page of the first, which that one's rules would disallow.
func twoSites() [][]byte {
	exchange := func(url string, minutes, status int, body string, headers ...string) [][]byte {
		digest := "WARC-Payload-Digest: " + hashOf([]byte(body))
		return [][]byte{
			warctest.Request(url, at(minutes), "AlphaBot/1.0"),
			warctest.Record("response", url, at(minutes), warctest.HTTP(status, body, headers...), digest),
		}
	}
	return slices.Concat(
		[][]byte{warctest.Record("warcinfo", "", at(0), "software: test\r\n")},
		exchange(rules, 0, 200, closed), exchange(site+"/x/1", 1, 200, "page"), exchange(site+"/open", 2, 200, "open"),
		exchange("http://b.example/robots.txt", 3, 301, "", "Location: "+site+"/x/rules"),
		exchange(site+"/x/rules", 3, 200, closed),
		exchange("http://b.example/x/2", 4, 200, "other"), exchange("http://b.example/open", 5, 200, "open"))
}

func auditOf(t *testing.T, records ...[]byte) string {
	return run(t, report.Options{}, writeFile(t, "crawl.warc.gz", warctest.Gzip(records...)))
}

func TestRecordsAreUnchangedAndBytesRepeat(t *testing.T) {
	crawl := twoSites()
	out := auditOf(t, crawl...)
	first, summary := export(t, Request{Out: out})
	second, _ := export(t, Request{Out: out})
	content := must(os.ReadFile(first))
	if !bytes.Equal(content, must(os.ReadFile(second))) || hashOf(content) != "sha256:"+summary.SHA256 {
		t.Error("two exports differ, or the digest is not the bundle's")
	}
	want := slices.Concat(slices.Concat(crawl[:5], crawl[7:13])...)
	if got := gunzip(unzip(first)[firstArchive]); !bytes.Equal(got, want) {
		t.Errorf("the archive holds\n%s", got)
	}
}

func TestOneSiteTellsOfNoOther(t *testing.T) {
	out := auditOf(t, twoSites()...)
	for _, c := range []struct {
		site, other       string
		captures, leftOut int
	}{{"a.example", "b.example", 4, 1}, {"http://b.example", "a.example", 3, 0}} {
		path, summary := export(t, Request{Out: out, Sites: []string{c.site}})
		if summary.Captures != c.captures || summary.Disallowed != 1 || summary.LeftOut != c.leftOut {
			t.Errorf("%s: %+v", c.site, summary)
		}
		for _, name := range []string{auditFolder + findingsFile, auditFolder + reportFile, pagesFile, packageFile} {
			if bytes.Contains(unzip(path)[name], []byte(c.other)) {
				t.Errorf("%s of %s mentions %s", name, c.site, c.other)
			}
		}
		if v, rows := verify(t, path), disallowed(run(t, report.Options{}, path)); v.DifferenceCount > 0 || len(rows) != 1 {
			t.Errorf("%s: %+v, %q", c.site, v, rows)
		}
	}
	if _, summary := export(t, Request{Out: out, URLs: []string{"HTTP://a.example:80/open"}}); summary.Captures != 1 {
		t.Errorf("%+v", summary)
	}
}

func TestAnOutageStaysOne(t *testing.T) {
	crawl := warctest.Gzip(
		warctest.Response("http://b.example/", at(0), 200, ""), warctest.Response(site+"/x", at(2), 200, "page"),
		warctest.Request(rules, at(1), "AlphaBot"), warctest.Response("http://c.example/", at(3), 200, ""))
	if n := roundTrip(t, report.Options{}, writeFile(t, "crawl.warc.gz", crawl)); n != 1 {
		t.Errorf("%d findings", n)
	}
}

func TestAnUnknownClientKeepsItsAgent(t *testing.T) {
	crawl := warctest.Gzip(
		warctest.Response(rules, at(0), 200, "User-agent: AlphaBot\nDisallow: /"), warctest.Response(site+"/x", at(1), 200, ""),
		warctest.Request("http://b.example/", at(2), "AlphaBot"), warctest.Response("http://b.example/", at(2), 200, ""))
	if n := roundTrip(t, report.Options{}, writeFile(t, "crawl.warc.gz", crawl)); n != 1 {
		t.Errorf("%d findings", n)
	}
}

func TestAnotherOriginsRulesAreCarried(t *testing.T) {
	crawl := warctest.Gzip(
		warctest.Response(rules, at(0), 200, closed), warctest.Response("https://www.a.example/x", at(1), 200, ""))
	if n := roundTrip(t, report.Options{Match: "site"}, writeFile(t, "crawl.warc.gz", crawl)); n != 1 {
		t.Errorf("%d findings", n)
	}
}

func TestARowMayCiteOnlyAnOriginThatItsMatchAllows(t *testing.T) {
	options := report.Options{Match: "site", Robots: []string{site + "=" + writeFile(t, "robots.txt", []byte(closed))}}
	table := writeFile(t, "urls.csv", []byte("url\nhttp://www.a.example/x\n"))
	path, _ := export(t, Request{Out: run(t, options, table)})
	changed := unzip(path)
	changed.replace(packageFile, `"match": "site"`, `"match": "host"`)
	changed.rehash()
	if v := verify(t, changed.zip(t)); !strings.Contains(fmt.Sprint(v.Differences), "robots_origin is") {
		t.Errorf("%+v", v)
	}
}

func TestSuppliedFilesAndRowsWithNoRecord(t *testing.T) {
	file := writeFile(t, "robots.txt", []byte(closed))
	crawl := writeFile(t, "crawl.warc", warctest.Response(site+"/x/1", at(1), 200, "page"))
	table := writeFile(t, "urls.csv", []byte("url\n"+site+"/x/2\n"))
	options := report.Options{Robots: []string{site + "=" + file}}
	roundTrip(t, options, crawl)
	path, summary := export(t, Request{Out: run(t, options, crawl, table)})
	for _, input := range []string{file, crawl, table} {
		must(0, os.Remove(input))
	}
	var text strings.Builder
	must(0, summary.WriteSummary(&text, path))
	if !strings.Contains(text.String(), "1 capture listed with no record") {
		t.Error(text.String())
	}
	if v := verify(t, path); v.DifferenceCount > 0 || v.Judged != 2 || v.WithoutRecord != 1 || len(v.info.Supplied) != 1 {
		t.Errorf("%+v", v)
	}
}

func TestArchivedTextStaysText(t *testing.T) {
	url := site + "/x<script>alert(1)</script>"
	path, _ := export(t, Request{Out: auditOf(t,
		warctest.Response(rules, at(0), 200, closed+"# <img src=x>\n"),
		warctest.Request(url, at(1), "=cmd|\x1b[2J"), warctest.Response(url, at(1), 200, ""))})
	bundle := unzip(path)
	if page := string(bundle[auditFolder+reportFile]); strings.Contains(page, "<script") || strings.Contains(page, "<img") ||
		!strings.Contains(page, `class="deciding"><th>&gt; 2</th><td>Disallow: /x<`) {
		t.Error(page)
	}
	if list := string(bundle[auditFolder+findingsFile]); !strings.Contains(list, ",'=cmd|%1B[2J,") {
		t.Error(list)
	}
}

func TestAFailedExportLeavesNothing(t *testing.T) {
	crawl := slices.Concat(twoSites()...)
	source := writeFile(t, "crawl.warc", crawl)
	request := Request{Out: run(t, report.Options{}, source), File: filepath.Join(t.TempDir(), "e.wacz")}
	wantFailure := func(request Request, phrase string) {
		t.Helper()
		if _, err := Export(t.Context(), client, request); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("no %q in: %v", phrase, err)
		}
	}
	wantFailure(Request{Out: request.Out, File: request.File, Sites: []string{"c.example"}}, "no capture for --site")
	wantFailure(Request{Out: request.Out, File: writeFile(t, "crawl.wacz", crawl)}, "is not a bundle")
	earlier, _ := export(t, request)
	wantFailure(Request{Out: run(t, report.Options{}, earlier), File: earlier}, "is an input of the audit")
	must(0, os.WriteFile(source, bytes.Replace(crawl, []byte("Disallow: /x"), []byte("Disallow: /y"), 1), 0o666))
	wantFailure(request, "do not bear out the audit")
	must(0, os.WriteFile(source, crawl[:700], 0o666))
	wantFailure(request, "finds no record at byte")
	must(0, os.Remove(source))
	wantFailure(request, "--archives")
	if left := must(os.ReadDir(filepath.Dir(request.File))); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

// The histories of so many origins are read ahead, and with --match they are asked for out of order.
func TestManySitesAreCarried(t *testing.T) {
	const sites = 20
	var crawl [][]byte
	for i := range sites {
		host, folder := fmt.Sprintf("s%02d.example", i), fmt.Sprintf("/%d/", i%7)
		crawl = append(crawl,
			warctest.Response("https://"+host+"/robots.txt", at(0), 200, "User-agent: *\nDisallow: "+folder+"\n"),
			warctest.Response("https://"+host+folder, at(1), 200, ""),
			warctest.Response("https://www."+host+folder, at(1), 200, ""))
	}
	source := writeFile(t, "crawl.warc.gz", warctest.Gzip(crawl...))
	for match, want := range map[string]int{"": sites, "site": 2 * sites} {
		if n := roundTrip(t, report.Options{Match: match}, source); n != want {
			t.Errorf("--match %q gives %d findings, and not %d", match, n, want)
		}
	}
}

func TestInexactTimesAndUndatedCopiesAreCarried(t *testing.T) {
	t.Parallel()
	// The server's clock is years fast, and the file's name gives the hours of the fetch.
	then := time.Date(2018, 1, 1, 9, 0, 0, 0, time.UTC)
	early := writeFile(t, "CC-MAIN-20180101000000-20180101030000-00001.warc.gz", warctest.Gzip(warctest.Response(rules, at(0), 200, closed)))
	page := writeFile(t, "pages.warc.gz", warctest.Gzip(warctest.Response(site+"/x", then, 200, "")))
	if n := roundTrip(t, report.Options{}, early, page); n != 1 {
		t.Errorf("%d findings", n)
	}
	for at, table := range map[string]string{
		"fetch":  "url,date,content\n" + rules + ",2017-12-31,\"" + closed + "\"\n", // Max-age runs from the end of the day.
		"latest": "url,content\n" + rules + ",# open\n" + rules + ",\"" + closed + "\"\n" + rules + ",# open too\n",
	} {
		if n := roundTrip(t, report.Options{At: at, Robots: []string{writeFile(t, "files.csv", []byte(table))}}, page); n != 1 {
			t.Errorf("--at %s gives %d findings", at, n)
		}
	}
}
