package render

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/tallytest"
	"github.com/robotsaudit/robotsaudit/report"
)

func smallCrawl() *tally.Audit {
	badURL := tallytest.Origin{URLs: []report.URL{{URL: "http://", Verdict: "unknown", Reason: "bad_url"}}}
	a := tallytest.RobotsOf("https://a.example", twoAgents, "some", "all")
	a.Add("/", 1, "allowed", "no_rule", "")
	a.Add("/p/it's", 2, "disallowed", "rule", "Disallow: /p")
	a.Sites[1].Disallowed = 2
	b := tallytest.RobotsOf("https://b.example", twoAgents, "none", "some")
	b.Add("/1", 1, "disallowed", "unreachable", "")
	b.Add("/2", 2, "disallowed", "unreachable", "")
	b.Add("/3", 3, "unknown", "stale", "")
	b.Add("/4", 4, "unknown", "stale", "")
	b.Problems = []report.Problem{
		{File: "a.warc.gz", Offset: report.Some[int64](0), Code: "length", Detail: "repaired"},
		{File: "b\x1b[2J.warc.gz", Code: "cut", Detail: "cut short", Lost: true},
	}
	return tallytest.Count(twoAgents, badURL, a, b)
}

func textOf(t *testing.T, m *report.Manifest, counted *tally.Audit) string {
	t.Helper()
	var text strings.Builder
	summary := tallytest.ThroughJSON(t, Summarize(m, counted))
	summary.Out = "my audit/"
	if err := summary.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestSummaryText(t *testing.T) {
	counted := smallCrawl()
	const want = `Audited 9 captures and 2 sites in 1 file (dialect rfc9309).
Agent: CCBot (the crawler's own name).

Captures by verdict:
  allowed     3  33.3%  2 of robots.txt itself
  disallowed  3  33.3%  1 by a rule, 2 in a robots.txt outage
  unknown     3  33.3%

Of the disallowed:
  3  breach: robots.txt forbade it to that client at the time
The inputs do not show who made 3 of the breaches, and that client may have had rules of its own.

Why unknown:
  2  stale: the last copy of robots.txt was too old
     -> raise --max-age, or use --at latest
  1  bad_url: the URL cannot be read
     -> correct it in the input

Sites with disallowed captures:
  2  of 4  https://b.example
  1  of 2  https://a.example

Sites that block each agent, of 2 whose rules are known:
  agent   fully         by name  partly         disallowed captures
  CCBot       0     0%        0       1  50.0%                    3
  GPTBot      1  50.0%        1       1  50.0%                    2
For any agent but the crawler that made the archive, these are hypothetical.

INCOMPLETE: records were or may have been LOST in 1 of 2 problems in the input.
  b%1B[2J.warc.gz: cut short
  a.warc.gz at byte 0: repaired

Report:  my audit/report.html
Tables:  my audit/urls, sites, robots, rules, problems and others
Try:     robotsaudit explain 'my audit/' 'https://a.example/p/it'\''s'
`
	if got := textOf(t, tallytest.Manifest(counted), counted); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// Each kind of crawl is described alike in the terminal and on the page.
func TestKindsOfCrawl(t *testing.T) {
	noRobots := tallytest.Origin{Sites: []report.Site{{Origin: "https://a.example"}, {}}}
	noRobots.Add("/", 0, "unknown", "no_robots", "")
	clean := tallytest.RobotsOf("https://a.example", twoAgents, "none", "none")
	clean.Add("/", 0, "allowed", "no_rule", "")
	unread := tallytest.RobotsOf("https://a.example", twoAgents, "", "")
	longURL := tallytest.RobotsOf("https://a.example", twoAgents, "all", "all")
	longURL.Add(strings.Repeat("/a", 500), 0, "disallowed", "rule", "Disallow: /")

	for name, c := range map[string]struct {
		origins    []tallytest.Origin
		options    func(*report.Manifest)
		text, page string
	}{
		"empty":     {nil, nil, "Found no captures", "hold no captures"},
		"no robots": {[]tallytest.Origin{noRobots}, nil, "no robots.txt at all", "Nothing could be judged"},
		"clean":     {[]tallytest.Origin{clean}, nil, "disallowed  0", "0 of 1 page was disallowed for CCBot"},
		"robots only": {[]tallytest.Origin{tallytest.RobotsOf("https://a.example", twoAgents, "some", "all")}, nil,
			"and no pages",
			"most often blocked fully is GPTBot"},
		"stray hop": {append(slices.Repeat([]tallytest.Origin{tallytest.RobotsOf("https://b.example", twoAgents,
			"all", "all")}, 20),
			noRobots), nil,
			").\n\nSites that block each agent", "<em>20 of 20 sites</em>"},
		"unread": {[]tallytest.Origin{unread}, nil, "No site's rules are known",
			"No site’s rules could be read"},
		"long URL": {[]tallytest.Origin{longURL}, nil, "explain 'my audit/' URL\n", "/a/a/…"},
		"skim": {[]tallytest.Origin{clean}, func(m *report.Manifest) { m.BodiesChecked = false }, "not checked",
			"checksums not checked"},
		"signals": {[]tallytest.Origin{clean}, func(m *report.Manifest) { m.Options.Signals = true },
			"Captures by verdict", "Statements on AI training"},
		"latest": {[]tallytest.Origin{clean}, func(m *report.Manifest) { m.Options.At = "latest" }, "--at latest",
			"under each site&#39;s latest rules"},
	} {
		counted := tallytest.Count(twoAgents, c.origins...)
		manifest := tallytest.Manifest(counted)
		if c.options != nil {
			c.options(manifest)
		}
		if text := textOf(t, manifest, counted); !strings.Contains(text, c.text) || strings.Contains(text, "0 of 0") {
			t.Errorf("%s: want %q in\n%s", name, c.text, text)
		}
		if page := pageOf(t, manifest, counted); !strings.Contains(page, c.page) || strings.Contains(page, "of 0 ") {
			t.Errorf("%s: want %q in\n%s", name, c.page, page)
		}
	}
}

func TestSummaryKeysArePromisedAndDocumented(t *testing.T) {
	counted := smallCrawl()
	summary := Summarize(tallytest.Manifest(counted), counted)
	if back := tallytest.ThroughJSON(t, summary); !reflect.DeepEqual(back, summary) {
		t.Errorf("read back %+v, want %+v", back, summary)
	}
	text, err := json.Marshal(summary)
	if err != nil {
		t.Fatal(err)
	}
	var object map[string]any
	if err := json.Unmarshal(text, &object); err != nil {
		t.Fatal(err)
	}
	want := strings.Fields(`agent agent_reason agents ai_training_granted ai_training_reserved allowed at bodies_checked
		captures complete crawl_delay_breaches dialect disallowed disallowed_by_agent
		disallowed_by_outage disallowed_by_rule
		disallowed_origins example_url exempt first_problems inputs lost origins out problems robots_fetches top_sites
		unknown unknown_nearest_disallowed unknown_reasons
		ai_training_reserved_origins crawlers disallowed_breaches disallowed_but_allowed_by_crawler disallowed_what_if
		hypothetical in_server_log judged_by_other_origin judged_by_undated_file judged_without_time not_a_crawler
		not_fetched other_clients page_origins policy_changed_origins unknown_causes
		damaged_copies duplicates findings what_if_steps altered_records columns no_request robots_rows_skipped`)
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(object)); !slices.Equal(got, want) {
		t.Errorf("keys are %v, want %v", got, want)
	}
	manual, err := os.ReadFile(filepath.Join(sharedtest.Root(), "docs", "output.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, list := range []string{"agents", "top_sites", "other_clients", "unknown_causes"} {
		want = slices.AppendSeq(want, maps.Keys(object[list].([]any)[0].(map[string]any)))
	}
	for _, key := range want {
		if !strings.Contains(string(manual), "`"+key+"`") {
			t.Errorf("docs/output.md lacks the key %s", key)
		}
	}
}

var twoAgents = []string{"CCBot", "GPTBot"}

func TestAnOverlongCellPadsNoOther(t *testing.T) {
	long := strings.Repeat("a", 2_000_000)
	lines := columns("lr", [][]string{{long, "1"}, {"b", "2"}})
	if lines[0] != "  "+long+"  1" || lines[1] != "  b"+strings.Repeat(" ", 201)+"2" {
		t.Errorf("%.300q", lines)
	}
}

func TestSourcesKeepWhatTellsThemApart(t *testing.T) {
	for periods, want := range map[string]string{
		"2023-01 2023-02": "2023-01 2023-02", "/data/a/robots/ /data/b/robots": "a b", "d/a.csv d/b.csv": "a.csv b.csv",
		"d/snapshots-of-robots-2023-01.csv d/snapshots-of-robots-2023-07.csv": "2023-01 2023-07",
		"d/snapshots-of-robots.csv": "snapshots-of-robot…",
	} {
		if got := strings.Join(shortNames(strings.Fields(periods)), " "); got != want {
			t.Errorf("%s become %s, want %s", periods, got, want)
		}
	}
}

func TestPercentHidesNeitherPartNorRest(t *testing.T) {
	for want, c := range map[string][2]int64{"0%": {0, 0}, "<0.1%": {1, 1e6}, "33.3%": {1, 3}, ">99.9%": {1e6 - 1, 1e6},
		"100%": {7, 7}} {
		if got := percent(c[0], c[1]); got != want {
			t.Errorf("%d of %d is %s, want %s", c[0], c[1], got, want)
		}
	}
}
