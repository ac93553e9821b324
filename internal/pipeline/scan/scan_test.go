package scan

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/testkit/stagetest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

var noon = time.Date(2025, 3, 14, 12, 0, 0, 0, time.UTC)

func page(url, body string) []byte { return warctest.Response(url, noon, 200, body) }

func scanAll(t *testing.T, job *work.Job) *Result {
	t.Helper()
	stagetest.Check(t, Run(t.Context(), job, []int{0}))
	result, err := LoadResults(t.Context(), job)
	stagetest.Check(t, err)
	return result
}

// describe gives the URL of each capture in the runs, with the body or fault of those that are exchanges.
func describe(t *testing.T, job *work.Job, runs []spill.SortedFile) (lines []string) {
	t.Helper()
	for _, r := range stagetest.Records(t, job, runs) {
		var e record.Exchange
		if record.KindOf(r.Value) == record.KindExchange {
			e.DecodeWhole(r.Value)
		} else {
			e.Decode(r.Value, record.Key{Origin: weburl.OriginOfKey(string(r.Group)).String(), Order: r.Order})
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s%s", e.URL, e.Fault, e.Body)))
	}
	return lines
}

func TestAnswersLackTheirBodies(t *testing.T) {
	job := stagetest.NewJob(t, page("https://a.example/robots.txt", "User-agent: *"))
	result := scanAll(t, job)
	for stream, want := range map[Stream]string{Robots: "User-agent: *", Answers: ""} {
		var e record.Exchange
		e.DecodeWhole(stagetest.Records(t, job, result.Sorted[stream])[0].Value)
		if string(e.Body) != want || e.BodyApart != (stream == Answers) {
			t.Errorf("stream %d has the body %q, apart: %t", stream, e.Body, e.BodyApart)
		}
	}
}

func TestEachRecordGoesToItsStreams(t *testing.T) {
	job := stagetest.NewJob(t, slices.Concat(
		page("https://b.example/page", "not kept"),
		page("https://b.example/robots.txt", "kept"),
		warctest.Response("https://a.example/robots.txt", noon, 301, "", "Location: /rules"),
		warctest.Request("https://c.example/lone", noon, "ExampleBot/1.0"),
	))
	result := scanAll(t, job)
	stagetest.CheckLines(t, describe(t, job, result.Sorted[Captures]),
		[]string{"https://a.example/robots.txt", "https://b.example/page", "https://b.example/robots.txt"})
	stagetest.CheckLines(t, describe(t, job, result.Sorted[Robots]),
		[]string{"https://a.example/robots.txt", "https://b.example/robots.txt kept"})
	stagetest.CheckLines(t, describe(t, job, result.Sorted[Pending]), []string{"https://a.example/robots.txt"})
	stagetest.CheckLines(t, describe(t, job, result.Sorted[Requests]), []string{"https://c.example/lone"})
	stagetest.CheckLines(t, []string{result.Clients.Crawlers["examplebot"].Token}, []string{"ExampleBot"})
}

func TestBadRowsBecomeProblems(t *testing.T) {
	const table = "url,time\nhttps://a.example/,2025-03-14\nnot a url,2025-03-14\nhttps://a.example/,x\n"
	job := stagetest.NewJob(t, []byte(table))
	result := scanAll(t, job)
	var got []string
	for _, r := range stagetest.Records(t, job, result.Sorted[Problems]) {
		problem := record.DecodeProblem(r.Value)
		got = append(got, fmt.Sprint(problem.Row.Code, " ", problem.Ordinal))
	}
	stagetest.CheckLines(t, got, []string{"bad_url 1", "bad_time 2"})
}

// The archive holds pages whose bodies are archives, so a piece that starts
// inside one finds records there that the archive itself does not have.
func TestWronglyGuessedPieceIsReadAgain(t *testing.T) {
	inner := bytes.Repeat(page("https://inner.example/", strings.Repeat("x", 300)), 30)
	var archive []byte
	var want []string
	for i := range 40 {
		url, body := fmt.Sprintf("https://outer.example/%02d", i), strings.Repeat("x", 500)
		if i%8 == 3 {
			body = string(inner)
		}
		archive = append(archive, page(url, body)...)
		want = append(want, url)
	}
	defer func(before int64) { MinPiece = before }(MinPiece)
	MinPiece = 1
	job := stagetest.NewJob(t, archive)
	job.Workers = 2
	var scanned atomic.Int64
	job.Advance = func(n int64) { scanned.Add(n) }
	result := scanAll(t, job)

	stagetest.CheckLines(t, describe(t, job, result.Sorted[Captures]), want)
	counts := result.Inputs[0]
	if counts.Records != 40 || counts.Captures != 40 || counts.Problems != 0 {
		t.Errorf("the counts are %+v, want 40 records and no problem", counts)
	}
	if !slices.Contains(counts.PieceCaptures, 0) {
		t.Errorf("the pieces hold %v captures, so none lay wholly inside a record", counts.PieceCaptures)
	}
	if scanned.Load() <= int64(len(archive)) {
		t.Errorf("%d of %d bytes were scanned, so no piece was read again", scanned.Load(), len(archive))
	}
}

func TestSampleIsTheSameHoweverTheRecordsAreShared(t *testing.T) {
	var whole Sample
	parts := make([]Sample, 3)
	for i := range uint64(5 * sampleSize) {
		origin, hash := fmt.Append(nil, i), i*0x9E3779B97F4A7C15
		whole.offer(origin, hash, captureCost)
		parts[i%3].offer(origin, hash, captureCost)
	}
	want, got := mergeSamples([]Sample{whole}), mergeSamples(parts)
	if got.Cost != 5*sampleSize || len(got.Picks) != sampleSize || !slices.Equal(got.Picks, want.Picks) {
		t.Errorf("three samples merge to cost %d and %d picks, which are not those of one", got.Cost, len(got.Picks))
	}
}

func TestOnlyFilesWithLargeBuffersWaitForMemory(t *testing.T) {
	const row = `{"url":"https://a.example/"}` + "\n"
	longRow := `{"url":"https://a.example/","text":"` + strings.Repeat("x", 3<<20) + `"}` + "\n"
	for name, c := range map[string]struct {
		file  []byte
		waits bool
	}{
		"an archive's window": {warctest.ZstdWithWindow(23, page("https://a.example/", "")), true},
		"a table's window":    {warctest.ZstdWithWindow(23, []byte(row)), true},
		"a long row":          {[]byte(row + longRow), true},
		"a small window":      {warctest.ZstdWithWindow(20, []byte(row)), false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				job := stagetest.NewJob(t, c.file)
				waits := stagetest.WaitsForBuffers(t, job, func() error { return Run(t.Context(), job, []int{0}) })
				if waits != c.waits {
					t.Errorf("the scan waits: %t, want %t", waits, c.waits)
				}
			})
		})
	}
}
