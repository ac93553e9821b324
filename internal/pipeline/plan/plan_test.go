package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

var (
	audit  = Command{Name: CommandRun}
	filter = Command{Name: CommandFilter, Needs: Needs{EveryRow: true}}
)

// enterCrawl makes a folder of inputs the current one.
func enterCrawl(t *testing.T) {
	t.Chdir(t.TempDir())
	archive := string(warctest.Response("https://a.example/", time.Date(2025, 3, 14, 0, 0, 0, 0, time.UTC), 200, ""))
	const table = "url\nhttps://a.example/\n"
	for name, content := range map[string]string{
		"crawl/b.warc": archive, "crawl/a.warc": archive, "crawl/urls.csv": table, "crawl/notes.md": "# Notes\n",
		"crawl/out/old.warc": archive, "robots.txt": "User-agent: *\n", "crawl.paths": "b.warc\n",
	} {
		writeFile(t, name, content)
	}
}

func makePlan(t *testing.T, c Command, options report.Options, inputs ...string) (*Plan, error) {
	client := store.NewClient(store.Config{})
	out, err := client.Folder("crawl/out")
	if err != nil {
		t.Fatal(err)
	}
	environment := Environment{Client: client, Out: out, Notice: func(string) {}}
	return c.Plan(t.Context(), Request{Inputs: inputs, Options: options}, environment)
}

func mustPlan(t *testing.T, c Command, options report.Options, inputs ...string) *Plan {
	t.Helper()
	p, err := makePlan(t, c, options, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestInputsAreListedOnceAndInOrder(t *testing.T) {
	enterCrawl(t)
	robots := report.Options{Robots: []string{"crawl/b.warc"}}
	for _, c := range []struct {
		command     Command
		options     report.Options
		words, want string
	}{
		{audit, report.Options{}, "crawl", "a.warc:audit b.warc:audit urls.csv:audit"},
		{audit, report.Options{}, "crawl/b.warc crawl/*.warc", "a.warc:audit b.warc:audit"},
		{audit, report.Options{Limit: 1}, "crawl", "a.warc:audit"},
		{audit, report.Options{Base: "crawl"}, "crawl.paths", "b.warc:audit"},
		{audit, robots, "crawl/b.warc", "b.warc:audit"},
		{filter, robots, "crawl", "a.warc:audit b.warc:audit urls.csv:audit"},
	} {
		var got []string
		for _, in := range mustPlan(t, c.command, c.options, strings.Fields(c.words)...).Inputs {
			got = append(got, filepath.Base(in.Name)+":"+string(in.Role))
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s %s: got %v, want %s", c.command.Name, c.words, got, c.want)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	enterCrawl(t)
	for _, c := range []struct {
		command     Command
		options     report.Options
		input, want string
		isUsage     bool
	}{
		{audit, report.Options{MaxAge: "soon"}, "crawl", `--max-age "soon" is not a duration`, true},
		{audit, report.Options{At: "noon"}, "crawl", `--at "noon" is not known`, true},
		{audit, report.Options{Format: "csv"}, "crawl", "use parquet or arrow", true},
		{audit, report.Options{}, "crawl.paths", "say where they are with --base", true},
		{audit, report.Options{}, "*.warc", "no file matches", false},
		{audit, report.Options{Robots: []string{"crawl/urls.csv"}}, "crawl/a.warc", "holds no robots.txt", false},
	} {
		_, err := makePlan(t, c.command, c.options, c.input)
		if !strings.Contains(fmt.Sprint(err), c.want) || usage.Is(err) != c.isUsage {
			t.Errorf("got %v, want %q with usage %t", err, c.want, c.isUsage)
		}
	}
}

func TestTheHashIgnoresSpellingButNotMeaning(t *testing.T) {
	enterCrawl(t)
	p := mustPlan(t, audit, report.Options{At: "2025-03-14"}, "crawl/a.warc", "crawl/b.warc")
	respelt := report.Options{At: "2025-03-14T01:00+01:00", MaxAge: "1d", Format: "parquet"}
	if same := mustPlan(t, audit, respelt, "crawl/b.warc", "crawl/a.warc"); same.Hash != p.Hash {
		t.Errorf("the hash changed: %s", same.DifferenceFrom(p))
	}
	other := mustPlan(t, audit, report.Options{At: "2025-03-14"}, "crawl/a.warc")
	if got := other.DifferenceFrom(p); other.Hash == p.Hash || got != "crawl/b.warc is no longer an input" {
		t.Errorf("hashes %s and %s differ by %q", other.Hash, p.Hash, got)
	}
}

func TestScanTasksAreCappedAndCoverEveryInput(t *testing.T) {
	p := &Plan{Inputs: slices.Repeat([]Input{{Entry: store.Entry{Size: -1}}}, 90_001)}
	p.groupTasks()
	if len(p.ScanEnds) > maxScanTasks || len(p.ScanEnds) < maxScanTasks*9/10 || p.EvaluateTasks != maxEvaluateTasks {
		t.Errorf("%d scan tasks and %d evaluate tasks", len(p.ScanEnds), p.EvaluateTasks)
	}
	next := 0
	for task := range p.ScanEnds {
		start, end := p.ScanInputs(task)
		if start != next || end <= start {
			t.Fatalf("task %d has inputs %d to %d, after %d", task, start, end, next)
		}
		next = end
	}
	if next != len(p.Inputs) {
		t.Errorf("the tasks end at input %d", next)
	}
}
