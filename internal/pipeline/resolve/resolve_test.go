package resolve

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/stagetest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

const digestD = "WARC-Payload-Digest: sha1:DDDDDDDDDDDDDDDDDDDDDDDDDDDDDDDD"

func at(second int) time.Time { return time.Date(2025, 3, 14, 10, 0, second, 0, time.UTC) }

func redirect(from, to string, second int) []byte {
	return warctest.Response("https://"+from, at(second), 301, "", "Location: https://"+to)
}

func response(url, body string, second int, fields ...string) []byte {
	return warctest.Record("response", "https://"+url, at(second), warctest.HTTP(200, body), fields...)
}

func revisit(url string, second int) []byte {
	return warctest.Record("revisit", "https://"+url, at(second), warctest.HTTP(200, ""), digestD)
}

// A budget is the memory of a run, and the most that its key filter may take.
type budget struct{ memory, filterBytes int64 }

var budgets = map[string]budget{
	"plenty":                       {1 << 30, maxFilterBytes},
	"a filter full of false hits":  {1 << 30, 0},
	"too little to list an origin": {1 << 10, maxFilterBytes},
	"room to list a few origins":   {16 << 10, 0},
}

// fetchesOf scans and resolves an archive. It describes each fetch that the stage finished.
func fetchesOf(t *testing.T, b budget, archive []byte) (fetches []string) {
	t.Helper()
	defer func(before int64) { maxFilterBytes = before }(maxFilterBytes)
	defer func(before int64) { StepFetches = before }(StepFetches)
	maxFilterBytes, StepFetches = b.filterBytes, 20
	job := stagetest.NewJob(t, archive)
	job.Memory = b.memory
	stagetest.Check(t, scan.Run(t.Context(), job, []int{0}))
	stagetest.Check(t, Run(t.Context(), job))
	result, err := LoadResult(t.Context(), job)
	stagetest.Check(t, err)
	for _, r := range stagetest.Records(t, job, result.Robots) {
		if record.KindOf(r.Value) == record.KindFetch {
			f := record.DecodeFetch(r.Value)
			fetches = append(fetches, fmt.Sprintf("%s, %d hops: %s%s", f.Hops[0].URL, len(f.Hops), f.Fault, f.Body))
		}
	}
	return fetches
}

// checkFetches expects the same fetches under every budget.
func checkFetches(t *testing.T, records [][]byte, want ...string) {
	t.Helper()
	for name, b := range budgets {
		t.Run(name, func(t *testing.T) { stagetest.CheckLines(t, fetchesOf(t, b, bytes.Join(records, nil)), want) })
	}
}

func TestTheExampleOfThePackageComment(t *testing.T) {
	checkFetches(t, [][]byte{
		redirect("a.example/robots.txt", "b.example/rules", 0),
		revisit("b.example/rules", 1),
		response("c.example/robots.txt", "from c", -3600, digestD),
	}, "https://a.example/robots.txt, 2 hops: from c")
}

func TestChainsThroughManyPagesOfOneHost(t *testing.T) {
	var records [][]byte
	var want []string
	for i := range 120 {
		site, page := fmt.Sprintf("s%03d.example/robots.txt", i), fmt.Sprint("hub.example/", i)
		records = append(records, redirect(site, page, 0))
		hops := 2
		if i%20 == 0 {
			further := fmt.Sprintf("far%d.example/rules", i)
			records = append(records, redirect(page, further, 1))
			page, hops = further, 3
		}
		records = append(records, response(page, fmt.Sprint("rules ", i), 2))
		want = append(want, fmt.Sprintf("https://%s, %d hops: rules %d", site, hops, i))
	}
	checkFetches(t, records, want...)
}

// If the five captures were candidates twice over, the first would drop out of the window.
func TestAPageIsACandidateOnce(t *testing.T) {
	records := [][]byte{
		redirect("a.example/robots.txt", "b.example/rules", 9),
		// This one's lookup makes the same round read all pages.
		warctest.Record("revisit", "https://c.example/robots.txt", at(0), "", "WARC-Refers-To: <urn:x:1>"),
	}
	for i := range 5 {
		records = append(records, response("b.example/rules", fmt.Sprint("copy ", i), 0))
	}
	for i := range windowSide {
		records = append(records, response("b.example/rules", "much later", 100+i))
	}
	checkFetches(t, records,
		"https://a.example/robots.txt, 2 hops: copy 0", "https://c.example/robots.txt, 1 hops: unresolved")
}

func TestOriginalsWithOneTimeAreTakenInOrderOfOrigin(t *testing.T) {
	checkFetches(t, [][]byte{
		response("c.example/robots.txt", "from c", 0, digestD),
		response("b.example/robots.txt", "from b", 0, digestD),
		revisit("a.example/robots.txt", 5),
	}, "https://a.example/robots.txt, 1 hops: from b")
}

func TestTargetIsFoundUnderAnEscapedRobotsPath(t *testing.T) {
	checkFetches(t, [][]byte{
		redirect("a.example/robots.txt", "b.example/robots.txt", 0),
		response("b.example/robots%2Etxt", "escaped", 1),
	}, "https://a.example/robots.txt, 2 hops: escaped")
}

func TestChainsThatReachNoAnswer(t *testing.T) {
	checkFetches(t, [][]byte{
		redirect("a.example/robots.txt", "a.example/missing", 0),
		redirect("b.example/robots.txt", "b.example/back", 0),
		redirect("b.example/back", "b.example/robots.txt", 1),
		revisit("c.example/robots.txt", 0),
	},
		"https://a.example/robots.txt, 1 hops: unresolved",
		"https://b.example/robots.txt, 2 hops: too_many_redirects",
		"https://c.example/robots.txt, 1 hops: unresolved")
}

func TestPagesAreReadAgainWithOrWithoutOffsets(t *testing.T) {
	var records [][]byte
	var want []string
	for i := range 2*waitingFetches + 1 {
		site := fmt.Sprintf("s%02d.example", i)
		records = append(records, redirect(site+"/robots.txt", site+"/rules", 0), response(site+"/rules", site, 1))
		want = append(want, fmt.Sprintf("https://%s/robots.txt, 2 hops: %[1]s", site))
	}
	for name, archive := range map[string][]byte{
		"a member for each record": warctest.Gzip(records...),
		"one member":               warctest.Gzip(bytes.Join(records, nil)),
	} {
		t.Run(name, func(t *testing.T) { stagetest.CheckLines(t, fetchesOf(t, budgets["plenty"], archive), want) })
	}
}

// A countingFolder counts the bytes that are read from some sorted files.
type countingFolder struct {
	store.Folder
	files []spill.SortedFile
	read  atomic.Int64
}

func (f *countingFolder) ReadRange(ctx context.Context, name string, offset int64, p []byte) error {
	for _, file := range f.files {
		if file.Object == name && file.Start <= offset && offset < file.Footer {
			f.read.Add(int64(len(p)))
		}
	}
	return f.Folder.ReadRange(ctx, name, offset, p)
}

func TestBodiesAreReadOnceHoweverLongTheChains(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var records [][]byte
	for i := range 500 {
		hop := func(n int) string { return fmt.Sprintf("s%d-%d.example/robots.txt", i, n) }
		for n := range 1 + i%maxRedirects {
			records = append(records, redirect(hop(n), hop(n+1), n))
		}
		records = append(records, response(hop(1+i%maxRedirects), fmt.Sprint(random.Perm(300)), 9))
	}
	job := stagetest.NewJob(t, bytes.Join(records, nil))
	stagetest.Check(t, scan.Run(t.Context(), job, []int{0}))
	scanned, err := scan.LoadResults(t.Context(), job)
	stagetest.Check(t, err)
	counter := &countingFolder{Folder: job.Work, files: scanned.Sorted[scan.Robots]}
	job.Work = counter
	stagetest.Check(t, Run(t.Context(), job))
	// Two steps may both read the block in which their ranges meet.
	size := counter.files[0].Footer - counter.files[0].Start
	if read := counter.read.Load(); read < size/2 || read > size*3/2 {
		t.Errorf("%d bytes were read of a robots stream of %d", read, size)
	}
}

func TestKeyFilterHasFalseHitsButNoFalseMisses(t *testing.T) {
	const keys = 1000
	filter := make(keyFilter, keys/8) // eight bits for each key
	for i := range keys {
		filter.add(fmt.Append(nil, "in", i))
	}
	falseHits := 0
	for i := range keys {
		if !filter.mayHave(fmt.Append(nil, "in", i)) {
			t.Fatalf("key %d is missing", i)
		}
		if filter.mayHave(fmt.Append(nil, "out", i)) {
			falseHits++
		}
	}
	if falseHits == 0 || falseHits > keys/10 {
		t.Errorf("%d of %d other keys pass, want a few", falseHits, keys)
	}
}

func TestRangesShareTheWorkAndCutNoOrigin(t *testing.T) {
	for _, c := range []struct {
		origins   string // one letter for each pick
		maxRanges int
		want      []string
	}{
		{"fedcba", 3, []string{hostKeyOf("c"), hostKeyOf("e")}},
		{"aaaaab", 3, []string{hostKeyOf("b")}},
		{"abcdef", 1, nil},
		{"", 3, nil},
	} {
		sample := scan.Sample{Cost: MinRangeCost * int64(len(c.origins))}
		for _, origin := range c.origins {
			sample.Picks = append(sample.Picks, scan.Pick{Origin: string(origin)})
		}
		if got := cutRanges([]scan.Sample{sample}, c.maxRanges); !slices.Equal(got, c.want) {
			t.Errorf("%q in %d ranges: cut at %q, want %q", c.origins, c.maxRanges, got, c.want)
		}
	}
}

func TestAnAlteredTargetHasOneProblem(t *testing.T) {
	const wrongDigest = "WARC-Block-Digest: sha1:DDDDDDDDDDDDDDDDDDDDDDDDDDDDDDDD"
	redirects := slices.Concat(
		redirect("a.example/robots.txt", "c.example/rules", 0),
		redirect("b.example/robots.txt", "a.example/robots.txt", 0))
	// With signals, the scan reads the page and finds the fault itself.
	for _, signals := range []bool{false, true} {
		target := warctest.HTTP(200, "<html>", "Content-Type: text/html")
		job := stagetest.NewJob(t, slices.Concat(redirects,
			warctest.Record("response", "https://c.example/rules", at(1), target, wrongDigest)))
		job.Plan.Options.Signals = signals
		stagetest.Check(t, scan.Run(t.Context(), job, []int{0}))
		stagetest.Check(t, Run(t.Context(), job))
		result, err := LoadResult(t.Context(), job)
		stagetest.Check(t, err)
		var got []string
		for _, r := range stagetest.Records(t, job, result.Problems) {
			row := record.DecodeProblem(r.Value).Row
			got = append(got, fmt.Sprintf("%s %d %s", row.File, row.Offset.Value, row.Code))
		}
		stagetest.CheckLines(t, got, []string{fmt.Sprintf("0.warc %d bad_digest", len(redirects))})
	}
}

func TestATargetIsReadAgainWithAWindowThatMemoryHolds(t *testing.T) {
	const overTheDefault = 28
	archive := warctest.ZstdWithWindow(overTheDefault, slices.Concat(
		redirect("a.example/robots.txt", "a.example/rules", 0), response("a.example/rules", "rules", 1)))
	stagetest.CheckLines(t, fetchesOf(t, budgets["plenty"], archive),
		[]string{"https://a.example/robots.txt, 2 hops: rules"})
}
