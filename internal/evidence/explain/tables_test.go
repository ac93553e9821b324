package explain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/storetest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

// replaceTable gives an audit these parts of a table, and a manifest to match.
func replaceTable[Row any](out string, table report.Table[Row], origin func(*Row) string, parts ...[]*Row) {
	path := filepath.Join(out, report.ManifestFile)
	m := must(report.ReadManifest(bytes.NewReader(must(os.ReadFile(path)))))
	m.Files = slices.DeleteFunc(
		m.Files,
		func(f report.File) bool { return strings.HasPrefix(f.Name, table.Name()+"/") },
	)
	for n, rows := range parts {
		var content bytes.Buffer
		writer := table.NewWriter(&content, report.Format(m.Options.Format))
		for _, row := range rows {
			must(0, writer.Write(row))
		}
		must(0, writer.Close())
		file := report.File{
			Name:   table.PartName(n, report.Format(m.Options.Format)),
			Size:   int64(content.Len()),
			SHA256: digestOf(content.Bytes()),
		}
		if len(rows) > 0 {
			file.FirstOrigin, file.LastOrigin = origin(rows[0]), origin(rows[len(rows)-1])
		}
		writeFile(filepath.Join(out, file.Name), content.Bytes())
		m.Files = append(m.Files, file)
	}
	writeFile(path, must(json.Marshal(m)))
}

func originOfURL(row *report.URL) string { return row.Origin }

func TestDamagedFolderIsRefused(t *testing.T) {
	sound := run(t, report.Options{Format: "arrow"}, writeWARC(t, smallCrawl()...))
	edit := func(name, old, new string) func(string) {
		return func(out string) {
			path := filepath.Join(out, name)
			writeFile(path, bytes.Replace(must(os.ReadFile(path)), []byte(old), []byte(new), 1))
		}
	}
	remove := func(name string) func(string) {
		return func(out string) { must(0, os.Remove(filepath.Join(out, name))) }
	}
	setBodies := func(rows ...*report.Body) func(string) {
		return func(out string) { replaceTable(out, report.Bodies, func(*report.Body) string { return site }, rows) }
	}
	for want, damage := range map[string]func(out string){
		"is unfinished":                      remove(report.SuccessFile),
		"not an output folder":               remove(report.ManifestFile),
		"robots/part-00000.arrow is missing": remove("robots/part-00000.arrow"),
		"bytes, and the manifest says":       edit("urls/part-00000.arrow", "disallowed", ""),
		"does not have the SHA-256":          edit("urls/part-00000.arrow", "Disallow: /x", "Disallow: /y"),
		"options that this robotsaudit does": edit(report.ManifestFile, "rfc9309", "rfc0"),
		"its manifest lists no urls table":   edit(report.ManifestFile, "urls/part", "other/part"),
		"has another digest": setBodies(&report.Body{SHA256: digestOf([]byte(closed)),
			Body: []byte("other")}),
		"its bodies table lacks the robots.t": setBodies(),
	} {
		out := t.TempDir()
		must(0, os.CopyFS(out, os.DirFS(sound)))
		damage(out)
		if _, err := Explain(
			t.Context(),
			newClient(),
			Request{Out: out, URL: site + "/x"},
		); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRowThatDoesNotFollowIsContradicted(t *testing.T) {
	out := run(t, report.Options{}, writeWARC(t, smallCrawl()...))
	rows := urlRows(out)
	rows[1].Verdict, rows[1].Reason, rows[1].Rule, rows[1].RuleLine = "allowed", "no_rule", "", 0
	replaceTable(out, report.URLs, originOfURL, rows)
	wantText(
		t,
		ask(t, Request{Out: out, URL: site + "/x"}),
		"ALLOWED (no_rule)",
		"CONTRADICTED: the audit's own robots.txt gives disallowed by line 2",
	)
}

// A meter counts the bytes that a server sends, by path.
type meter struct {
	http.ResponseWriter
	add func(int)
}

func (m meter) Write(p []byte) (int, error) {
	m.add(len(p))
	return m.ResponseWriter.Write(p)
}

func TestOnlyTheNeededBytesAreReadFromS3(t *testing.T) {
	server := storetest.FakeS3(t)
	random := rand.New(rand.NewPCG(1, 2))
	filler := func(host string, count int) (rows []*report.URL) {
		for i := range count {
			origin := fmt.Sprintf("http://%s%06d.example", host, i/100)
			noise := make([]byte, 1000)
			for j := range noise {
				noise[j] = byte('a' + random.IntN(26))
			}
			rows = append(rows, &report.URL{URL: origin + "/", Origin: origin, CleanURL: string(noise)})
		}
		return rows
	}
	for _, format := range []string{"parquet", "arrow"} {
		out := run(t, report.Options{Format: format}, writeWARC(t, smallCrawl()...))
		// The middle part has over four row groups, so that any one of them is under a quarter of it.
		middle := slices.Concat(filler("1", 43_000), urlRows(out), filler("b", 100))
		replaceTable(out, report.URLs, originOfURL, filler("0", 10), middle, filler("c", 10))
		bucket := must(newClient().Folder(storetest.Bucket + "/" + format))
		for _, name := range must(must(newClient().Folder(out)).List(t.Context(), "")) {
			must(0, bucket.WriteNew(t.Context(), name, must(os.ReadFile(filepath.Join(out, name)))))
		}

		var mutex sync.Mutex
		sent := map[string]int64{}
		server.Always(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			next.ServeHTTP(meter{w, func(n int) {
				mutex.Lock()
				defer mutex.Unlock()
				sent[strings.TrimPrefix(r.URL.Path, "/audit/"+format+"/")] += int64(n)
			}}, r)
		})
		explained := ask(t, Request{Out: bucket.Address(""), URL: site + "/x"})
		wantText(t, explained, "DISALLOWED (rule)", "(slyrz/warc): confirmed")
		server.Always()

		mutex.Lock()
		part := "urls/part-00001." + format
		size := must(os.Stat(filepath.Join(out, part))).Size()
		least, most := int64(1), size/4
		if format == "arrow" { // It has no checksums of its own, so it is also read once for its digest.
			least, most = least+size, most+size
		}
		if sent[part] < least || sent[part] > most || sent["urls/part-00000."+format] > 0 ||
			sent["urls/part-00002."+format] > 0 {
			t.Errorf("%s has %d bytes, and these were read: %v", part, size, sent)
		}
		mutex.Unlock()
	}
}

func TestThousandsOfCapturesAndFetchesStayReadable(t *testing.T) {
	var crawl []byte
	for i := range 10_000 {
		when, body := at(0).Add(time.Duration(i)*time.Second), fmt.Sprintf("%s# %d\n", closed, i)
		if i == 9000 {
			body = ""
		}
		crawl = append(crawl, warctest.Response(rules, when, 200, body)...)
		if i%4 == 0 {
			crawl = append(crawl, warctest.Response(site+"/x", when, 200, "")...)
		}
	}
	out := run(t, report.Options{}, writeFile(filepath.Join(t.TempDir(), "crawl.warc"), crawl))
	e := ask(t, Request{Out: out, URL: site + "/x", Limit: 5})
	wantText(
		t,
		e,
		"2,500 captures of it: 2,250 disallowed (rule) 1 allowed (no_rule) 249 unknown (rules_changed)",
		"This shows 5 of them",
		"DISALLOWED (rule)",
		"ALLOWED (no_rule)",
		"UNKNOWN (rules_changed)",
		"(6 of 10,000)",
		"The fetch that leaves doubt: 2025-03-14 14:30:00 UTC",
	)
	if lines := strings.Count(textOf(e), "\n"); len(e.Captures) != 5 || lines > 200 {
		t.Errorf("%d captures in %d lines", len(e.Captures), lines)
	}
	if got := ask(
		t,
		Request{Out: out, URL: site + "/x", Limit: 1},
	).Captures; len(got) != 1 ||
		got[0].Verdict != "disallowed" {
		t.Errorf("with a limit of 1: %+v", got)
	}
}

func TestCapturesOnTheSameEvidenceAreBrief(t *testing.T) {
	e := ask(
		t,
		Request{
			Out: run(
				t,
				report.Options{},
				writeWARC(t, append(smallCrawl(), warctest.Response(site+"/x", at(2), 404, ""))...),
			),
			URL: site + "/x",
		},
	)
	wantText(t, e, "On the same evidence as the capture above. Capture: 2025-03-14 12:02:00 UTC, response, status 404")
	if n := strings.Count(textOf(e), "User-agent: *"); n != 1 {
		t.Errorf("the group is shown %d times", n)
	}
}
