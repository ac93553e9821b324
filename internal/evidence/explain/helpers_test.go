package explain

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	site   = "http://a.example"
	rules  = site + "/robots.txt"
	closed = "User-agent: *\nDisallow: /x\n"
)

func at(minutes int) time.Time { return time.Date(2025, 3, 14, 12, minutes, 0, 0, time.UTC) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testdata(name string) string { return filepath.Join(sharedtest.Root(), "testdata", name) }

func writeFile(path string, data []byte) string {
	must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	must(0, os.WriteFile(path, data, 0o666))
	return path
}

func writeWARC(t *testing.T, records ...[]byte) string {
	return writeFile(filepath.Join(t.TempDir(), "crawl.warc.gz"), warctest.Gzip(records...))
}

// smallCrawl has one disallowed capture, of /x.
func smallCrawl() [][]byte {
	return [][]byte{warctest.Response(rules, at(0), 200, closed), warctest.Response(site+"/x", at(1), 200, "page")}
}

func runTo(t *testing.T, out string, options report.Options, inputs ...string) string {
	t.Helper()
	request := plan.Request{Command: plan.CommandRun, Inputs: inputs, Options: options}
	if _, err := pipeline.Run(t.Context(), request, pipeline.Settings{Out: out, Workers: 2, Memory: 1 << 30}); err != nil {
		t.Fatal(err)
	}
	return out
}

func run(t *testing.T, options report.Options, inputs ...string) string {
	t.Helper()
	return runTo(t, filepath.Join(t.TempDir(), "out"), options, inputs...)
}

func newClient() *store.Client { return store.NewClient(store.Config{Backoff: time.Millisecond}) }

func ask(t *testing.T, request Request) *Explanation {
	t.Helper()
	e, err := Explain(t.Context(), newClient(), request)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func urlRows(out string) (rows []*report.URL) {
	for row, err := range report.URLs.Rows(must(report.OpenFolder(os.DirFS(out), out))) {
		rows = append(rows, must(row, err))
	}
	return rows
}

func textOf(e *Explanation) string {
	var text bytes.Buffer
	must(0, e.WriteText(&text))
	return text.String()
}

// wantText looks for phrases in the text, however it is wrapped.
func wantText(t *testing.T, e *Explanation, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(textOf(e)), " "), phrase) {
			t.Errorf("no %q in:\n%s", phrase, textOf(e))
		}
	}
}

func digestOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
