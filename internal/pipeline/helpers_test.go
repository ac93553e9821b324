package pipeline

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

func TestMain(m *testing.M) {
	// Small crawls are to be cut into pieces and ranges as large ones are.
	scan.MinPiece, resolve.MinRangeCost, resolve.StepFetches = 32<<10, 3000, 10
	if job := os.Getenv(doomedVariable); job != "" {
		runUntilKilled(job)
	}
	os.Exit(m.Run())
}

var noon = time.Date(2025, 3, 14, 12, 0, 0, 0, time.UTC)

func at(seconds float64) time.Time { return noon.Add(time.Duration(seconds * float64(time.Second))) }

const closed = "User-agent: *\nDisallow: /x\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// notices is a Progress that remembers what it was told.
type notices struct {
	mu    sync.Mutex
	lines []string
}

func (n *notices) Begin(string, int64) {}
func (n *notices) Advance(int64)       {}
func (n *notices) String() string      { return strings.Join(n.lines, "\n") }

func (n *notices) Notice(text string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lines = append(n.lines, text)
}

func newSettings(t testing.TB) Settings {
	return Settings{Out: filepath.Join(t.TempDir(), "out"), Workers: 2, Memory: 1 << 30, Progress: new(notices)}
}

func auditRequest(options report.Options, inputs ...string) plan.Request {
	return plan.Request{Command: plan.CommandRun, Inputs: inputs, Options: options}
}

func writeFile(t testing.TB, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	must(0, os.WriteFile(path, data, 0o666))
	return path
}

func writeWARC(t testing.TB, records ...[]byte) string {
	return writeFile(t, "crawl.warc.gz", warctest.Gzip(records...))
}

func testdata(name string) string { return filepath.Join(sharedtest.Root(), "testdata", name) }

func readCSV(path string) [][]string {
	return must(csv.NewReader(bytes.NewReader(must(os.ReadFile(path)))).ReadAll())[1:]
}

// An audit is a finished output folder.
type audit struct{ *report.Folder }

func runAudit(t testing.TB, options report.Options, inputs ...string) audit {
	t.Helper()
	return runWith(t, newSettings(t), auditRequest(options, inputs...))
}

func runWith(t testing.TB, settings Settings, request plan.Request) audit {
	t.Helper()
	if _, err := Run(t.Context(), request, settings); err != nil {
		t.Fatal(err)
	}
	return openAudit(settings.Out)
}

func openAudit(out string) audit {
	return audit{must(plan.OpenAudit(context.Background(), store.NewClient(store.Config{}), out))}
}

func rowsOf[Row any](a audit, table report.Table[Row]) (rows []Row) {
	for row, err := range table.Rows(a.Folder) {
		rows = append(rows, *must(row, err))
	}
	return rows
}

// verdicts returns "URL verdict reason" for each capture but those of /robots.txt.
func (a audit) verdicts() (lines []string) {
	for _, row := range rowsOf(a, report.URLs) {
		if !strings.HasSuffix(row.URL, "/robots.txt") {
			lines = append(lines, fmt.Sprint(row.URL, " ", row.Verdict, " ", row.Reason))
		}
	}
	return lines
}

func checkLines(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got:\n  %s\nwant:\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func checkEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func checkError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}
