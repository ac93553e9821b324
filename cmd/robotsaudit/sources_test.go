package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/storetest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// An indexRow has the columns of Common Crawl's index that locate a record.
type indexRow struct {
	URL    string    `parquet:"url"`
	Time   time.Time `parquet:"fetch_time"`
	Status int32     `parquet:"fetch_status"`
	File   string    `parquet:"warc_filename"`
	Offset int64     `parquet:"warc_record_offset"`
	Length int64     `parquet:"warc_record_length"`
}

func indexOf(t *testing.T, archive string) (rows []indexRow) {
	data, err := os.ReadFile(archive)
	stopOn(t, err)
	reader := ingest.NewReader(bytes.NewReader(data), ingest.Options{})
	for {
		c, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return rows
		}
		stopOn(t, err)
		rows = append(rows, indexRow{c.URL, c.Time, int32(c.Status), filepath.Base(archive), c.Offset, c.Length})
	}
}

// writeIndexes writes the rows as Parquet, as CDXJ, and as a CDX file with no lengths.
func writeIndexes(t *testing.T, rows []indexRow) (columnar, cdxj, cdx string) {
	dir := t.TempDir()
	columnar, cdxj, cdx = filepath.Join(dir, "i.parquet"), filepath.Join(dir, "i.cdxj"), filepath.Join(dir, "i.cdx")
	slices.SortFunc(rows, func(a, b indexRow) int { return strings.Compare(a.URL, b.URL) })
	stopOn(t, parquet.WriteFile(columnar, rows, parquet.MaxRowsPerRowGroup(16)))
	objects, lines := "", " CDX a s V g\n"
	for _, r := range rows {
		objects += fmt.Sprintf(`key %s {"url":%q,"status":"%d","filename":%q,"offset":"%d","length":"%d"}`+"\n",
			r.Time.Format("20060102150405"), r.URL, r.Status, r.File, r.Offset, r.Length)
		lines += fmt.Sprintln(r.URL, r.Status, r.Offset, r.File)
	}
	stopOn(t, os.WriteFile(cdxj, []byte(objects), 0o666))
	stopOn(t, os.WriteFile(cdx, []byte(lines), 0o666))
	return columnar, cdxj, cdx
}

func writeTemp(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	stopOn(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

// policiesBy runs a study, and returns the policy of each origin.
func policiesBy(t *testing.T, words ...any) map[string]string {
	out := t.TempDir()
	wantRunExit(t, 0, append([]any{"run", "--agent", "GPTBot", "-o", out}, words...)...)
	audit, err := plan.OpenAudit(t.Context(), store.NewClient(store.Config{}), out)
	stopOn(t, err)
	policies := map[string]string{}
	for row, err := range report.Sites.Rows(audit) {
		stopOn(t, err)
		policies[row.Origin] = row.Policy
	}
	return policies
}

// A countingWriter counts the bytes that a server sends.
type countingWriter struct {
	http.ResponseWriter
	sent *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.sent.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func TestListedSitesAreReadThroughAnIndexForATenthOfTheBytes(t *testing.T) {
	t.Parallel()
	archive := sharedtest.Path(t, "archives/real/cc-robotstxt-2023-14.warc.gz")
	info, err := os.Stat(archive)
	stopOn(t, err)
	rows := indexOf(t, archive)
	var sites []string
	for i := range 20 {
		u, _ := weburl.Parse(rows[i*len(rows)/20].URL)
		sites = append(sites, u.Site())
	}
	list := writeTemp(t, "sites.txt", strings.Join(sites, "\n"))
	want := policiesBy(t, archive, "--sites", list)
	if len(want) < 15 {
		t.Fatalf("the archive gives only %v", want)
	}
	columnar, cdxj, _ := writeIndexes(t, rows)
	for _, index := range []string{columnar, cdxj} {
		server := storetest.Web(t, filepath.Dir(archive))
		var sent atomic.Int64
		server.Always(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			next.ServeHTTP(countingWriter{w, &sent}, r)
		})
		if got := policiesBy(t, "--robots", index, "--base", server.URL, "--sites", list); !maps.Equal(got, want) {
			t.Errorf("%s gives %v, and the archive %v", index, got, want)
		}
		t.Logf("%s: %d of %d bytes", filepath.Base(index), sent.Load(), info.Size())
		if sent.Load() >= info.Size()/10 {
			t.Error("that is a tenth or more")
		}
	}
}

func TestAListedSitesRedirectsAreFollowedToUnlistedHosts(t *testing.T) {
	t.Parallel()
	at := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	records := [][]byte{
		warctest.Response("https://a.example/robots.txt", at, 301, "", "Location: //cdn.example/robots.txt"),
		warctest.Response("https://cdn.example/robots.txt", at, 302, "", "Location: /a b"),
		warctest.Response("https://cdn.example/a%20b", at, 200, "User-agent: *\nDisallow: /\n", "Content-Type: text/html"),
		warctest.Response("https://other.example/robots.txt", at, 404, ""),
	}
	list := writeTemp(t, "sites.txt", "a.example")
	want := map[string]string{"https://a.example": "all"}
	for name, data := range map[string][]byte{"a.warc.gz": warctest.Gzip(records...), "a.warc": slices.Concat(records...)} {
		archive := writeTemp(t, name, string(data))
		columnar, cdxj, cdx := writeIndexes(t, indexOf(t, archive))
		server := storetest.Web(t, filepath.Dir(archive))
		for _, source := range []string{archive, columnar, cdxj, cdx} {
			for _, base := range []string{filepath.Dir(archive), server.URL} {
				if got := policiesBy(t, "--robots", source, "--base", base, "--sites", list); !maps.Equal(got, want) {
					t.Errorf("%s of %s at %s gives %v", source, name, base, got)
				}
			}
		}
	}
}

func TestAnIndexIsSearchedByTasksThatASchedulerRuns(t *testing.T) {
	t.Parallel()
	at := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	archive := writeTemp(t, "a.warc.gz", string(warctest.Gzip(
		warctest.Response("https://a.example/robots.txt", at, 301, "", "Location: //cdn.example/rules"),
		warctest.Response("https://cdn.example/rules", at, 200, "User-agent: *\nDisallow: /\n"))))
	rows := indexOf(t, archive)
	first, _, _ := writeIndexes(t, rows[:1])
	_, second, _ := writeIndexes(t, rows[1:])
	words := []any{"--robots", first, "--robots", second, "--base", filepath.Dir(archive), "-o"}
	local, planned := t.TempDir(), t.TempDir()
	wantRunExit(t, 0, slices.Concat([]any{"run"}, words, []any{local})...)
	wantRunExit(t, 0, slices.Concat([]any{"plan"}, words, []any{planned})...)
	wantRunExit(t, exitFailed, "task", planned, "scan", "0")
	wantRunExit(t, 0, "task", planned, "index", "1")
	wantRunExit(t, exitFailed, "task", planned, "locate", "0")
	wantRunExit(t, 0, "task", planned, "index", "0")
	wantRunExit(t, 0, "task", planned, "locate", "0")
	stopOn(t, errors.Join(os.Remove(first), os.Remove(second))) // No later task reads them.
	for _, task := range [][]any{{"scan", "2"}, {"scan", "1"}, {"scan", "0"}, {"resolve"}, {"evaluate", "0"}, {"finish"}} {
		wantRunExit(t, 0, append([]any{"task", planned}, task...)...)
	}
	want, err := os.ReadFile(filepath.Join(local, report.ManifestFile))
	stopOn(t, err)
	got, err := os.ReadFile(filepath.Join(planned, report.ManifestFile))
	stopOn(t, err)
	if !bytes.Equal(got, want) || !bytes.Contains(got, []byte(`"records": 2`)) {
		t.Errorf("the tasks gave\n%s\nand run gave\n%s", got, want)
	}
}

func TestAnIndexThatDoesNotMatchItsArchiveIsALoss(t *testing.T) {
	t.Parallel()
	records := [][]byte{
		warctest.Response("https://a.example/robots.txt", newYear, 200, "User-agent: *\nAllow: /x\nDisallow: /\n"),
		warctest.Response("https://b.example/robots.txt", newYear, 200, "User-agent: *\nDisallow:\n"),
	}
	for name, data := range map[string][]byte{"a.warc.gz": warctest.Gzip(records...), "a.warc": slices.Concat(records...)} {
		archive := writeTemp(t, name, string(data))
		rows := indexOf(t, archive)
		for fault, change := range map[string]func(*indexRow){
			"within a record": func(r *indexRow) { r.Offset += 7 },
			"beyond the end":  func(r *indexRow) { r.Offset += 1 << 20 },
			"another record":  func(r *indexRow) { r.Offset, r.Length = rows[1].Offset, rows[1].Length },
			"another status":  func(r *indexRow) { r.Status = 404 },
			"another date":    func(r *indexRow) { r.Time = r.Time.AddDate(0, -1, 0) },
			"cut in the body": func(r *indexRow) { r.Length -= 16 },
			"cut in the head": func(r *indexRow) { r.Length = 40 },
		} {
			t.Run(name+" "+fault, func(t *testing.T) {
				wrong := slices.Clone(rows)
				change(&wrong[0])
				index, _, _ := writeIndexes(t, wrong)
				wantRunExit(t, exitLost, "run", "--robots", index, "--base", filepath.Dir(archive), "-o", t.TempDir())
			})
		}
	}
}

func TestASiteThatIsNamedAsAnOriginIsNeverAsked(t *testing.T) {
	t.Parallel()
	server := storetest.Web(t, t.TempDir())
	server.Always(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { t.Errorf("%s was requested", r.URL) })
	rules := writeTemp(t, "robots.txt", "User-agent: *\n")
	for _, word := range []string{"/blog=" + rules, "/blog/=missing.txt", "/blog@2024-01-01=" + rules, "/?a=b=" + rules} {
		wantRunExit(t, exitUsage, "run", "--robots", server.URL+word, "--keep-going", "-o", t.TempDir())
		wantRunExit(t, exitUsage, "trend", server.URL+word, "--agent", "GPTBot", "-o", t.TempDir())
	}
	wantRunExit(t, exitUsage, "run", server.URL+"/="+rules, "-o", t.TempDir())
}

// This test is not parallel, because it changes scan.MinPiece.
func TestATableOfFilesGivesTheSamePoliciesInPieces(t *testing.T) {
	defer func(was int64) { scan.MinPiece = was }(scan.MinPiece)
	scan.MinPiece = 1 << 10
	objects, lines, want := "", "host,body\n", map[string]string{}
	for i := range 2000 {
		objects += fmt.Sprintf(`{"host":"s%d.example","body":"User-agent: *\nDisallow: /\n"}`+"\n", i)
		lines += fmt.Sprintf("s%d.example,\"User-agent: *\nDisallow: /\n\"\n", i)
		want[fmt.Sprintf("https://s%d.example", i)] = "all"
	}
	for _, text := range []string{objects, lines} {
		if got := policiesBy(t, "--robots", writeTemp(t, "files", text), "--workers", "4"); !maps.Equal(got, want) {
			t.Errorf("%.40q gives %d sites", text, len(got))
		}
	}
}
