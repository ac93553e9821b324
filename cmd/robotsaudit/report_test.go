package main

import (
	"encoding/csv"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/robotsaudit/robotsaudit/internal/testkit/browsertest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

const pageRules = `['noarchive', 'nofollow', 'noindex', 'none', 'noai']`

// reportFigures gives the name and value of every figure that the report should mark up.
const reportFigures = `
	unpivot (select
		count(*) as captures,
		count(*) filter (verdict = 'allowed' and reason != 'exempt') as allowed_pages,
		count(*) filter (reason = 'exempt') as exempt,
		count(*) filter (verdict = 'disallowed') as disallowed,
		count(*) filter (verdict = 'disallowed' and reason = 'rule') as disallowed_by_rule,
		count(*) filter (verdict = 'disallowed' and reason != 'rule') as disallowed_by_outage,
		count(*) filter (verdict = 'unknown') as unknown,
		count(*) filter (verdict = 'unknown' and nearest_verdict = 'disallowed') as unknown_nearest_disallowed,
		count(*) filter (ai_training = 'reserved') as ai_training_reserved,
		count(*) filter (ai_training = 'granted') as ai_training_granted,
		count(*) filter (ai_training is null) as ai_training_unstated,
		count(distinct warc_filename) as inputs,
		(select count(*) from audited) as origins,
		(select count(*) from audited where captures > 0) as page_origins,
		(select count(*) from audited where disallowed > 0) as disallowed_origins,
		(select count(*) from audited where robots_versions > 1) as changed_origins,
		(select count(*) from audited where unknown > 0) as unknown_origins,
		count(*) filter (verdict = 'disallowed' and crawler is distinct from agent) as disallowed_what_if,
		(select count(*) from audited where crawl_delay_breaches > 0) as breach_origins,
		(select sum(crawl_delay_breaches)::bigint from audited) as crawl_delay_breaches,
		(select count(distinct origin) from sites where policy = 'all') as blocking_origins,
		(select count(*) from robots) as robots_fetches,
		(select count(*) from problems) as problems,
		(select count(*) from problems where lost) as lost
	from urls) on columns(*);
	unpivot (select
		count(*) filter (reserved) as reserved_origins,
		count(*) filter (granted and not reserved) as granted_origins,
		count(*) filter (not granted and not reserved) as unstated_origins
	from (select ai_training_reserved > 0 as reserved, ai_training_granted > 0 as granted from audited)) on columns(*);
	select 'marked_origins', count(distinct origin) from marks;
	select 'page_rule.' || rule, count(url) from unnest(` + pageRules + `) as listed(rule)
		left join marks on key = rule group by all;
	select 'policy_changed_origins', count(distinct origin) from changes;
	select 'unknown.' || reason, count(*) from urls where verdict = 'unknown' group by all;
	select 'fetch_outcome.' || outcome, count(*) from robots group by all;
	select 'site_outcome.' || coalesce(robots_outcome, 'not_fetched'), count(*) from audited group by all;
	select 'problem.' || code, count(*) from problems group by all;`

// reportLists gives, for each section, the first cell of each row and the numbers beside it.
var reportLists = map[string]string{
	"sites": `select origin, disallowed, captures from audited where disallowed > 0`,
	"rules": `select rule, arg_min(rule_line, fetch_time), count(*) from urls
		where verdict = 'disallowed' and reason = 'rule' group by origin, rule`,
	"blocking": `select agent, count(*) filter (policy = 'all'), count(*) filter (policy = 'all' and agent_named),
		count(*) filter (policy = 'some'), count(*) filter (policy = 'some' and agent_named), sum(disallowed)
		from sites group by agent`,
	"blockers": `select origin, count(*), count(*) filter (agent_named) from sites where policy = 'all' group by origin`,
	"changed":  `select origin from changes`,
	"unjudged": `select origin, unknown, captures from audited where unknown > 0`,
	"delay":    `select origin, crawl_delay_breaches, captures from audited where crawl_delay_breaches > 0`,
	"problems": `select regexp_replace(warc_filename, '^' || (select common from folders), ''), warc_record_offset
		from problems`,
}

func TestReportAgreesWithTheTables(t *testing.T) {
	const markup = "<img/src=x/onerror=alert(1)>&amp;"
	folder := t.TempDir()
	out := filepath.Join(folder, "out")
	run := exec.Command("robotsaudit", "run", filepath.Join(sharedtest.Root(), "testdata", "sample"), writeUnrulyCrawl(t, folder, markup),
		"-o", out, "--agent", "CCBot,GPTBot,Googlebot", "--signals")
	if output, _ := run.CombinedOutput(); run.ProcessState.ExitCode() != int(exitLost) {
		t.Fatalf("%v, want exit status %d:\n%s", run.ProcessState, exitLost, output)
	}
	page := browsertest.Open(t, filepath.Join(out, "report.html"))

	want := map[string]string{}
	for _, row := range queryReportTables(t, out, reportFigures) {
		want[row[0]] = row[1]
	}
	got := figuresOf(page)
	if !maps.Equal(got, want) {
		t.Errorf("the figures are\n%v, and by SQL\n%v", got, want)
	}

	checkReportLists(t, page, out)
	checkReportTimes(t, page, out)

	page.Do(chromedp.SendKeys("#rules input", "onerror"))
	if rows := page.Rows("rules"); len(rows) != 1 || rows[0][0] != "Disallow: /"+markup ||
		!strings.Contains(rows[0][3], "/"+markup+"/page\n") {
		t.Errorf("a rule and a URL with markup show as %q", rows)
	}
}

func checkReportLists(t *testing.T, page *browsertest.Page, out string) {
	for section, query := range reportLists {
		want := queryReportTables(t, out, query)
		got := browsertest.Evaluate[[][]string](page, `[...document.querySelectorAll("#`+section+` tbody tr")].map(row =>
			[row.cells[0].firstChild.textContent, ...[...row.querySelectorAll("[data-value]")].map(cell => cell.dataset.value)])`)
		slices.SortFunc(got, slices.Compare)
		slices.SortFunc(want, slices.Compare)
		startsWith := func(got, want []string) bool { return slices.Equal(got[:len(want)], want) }
		if len(want) == 0 || !slices.EqualFunc(got, want, startsWith) {
			t.Errorf("%s lists\n%q, and by SQL\n%q", section, got, want)
		}
	}
}

// checkReportTimes counts each disallowed capture in the last column that starts at or before it.
func checkReportTimes(t *testing.T, page *browsertest.Page, out string) {
	got := browsertest.Evaluate[[][]string](page,
		`[...document.querySelectorAll("#time [data-from]")].map(column => [column.dataset.from, column.dataset.disallowed])`)
	var starts []string
	for _, column := range got {
		starts = append(starts, column[0])
	}
	want := queryReportTables(t, out, `set timezone = 'UTC';
		select start, count(*) from urls
		asof left join unnest(string_split('`+strings.Join(starts, ",")+`', ',')) as chart(start) on fetch_time >= start::timestamptz
		where verdict = 'disallowed' group by start order by start`)
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the chart over time has %q, and by SQL %q", got, want)
	}
}

// writeUnrulyCrawl writes an archive that gives every section of the report something to show.
func writeUnrulyCrawl(t *testing.T, folder, markup string) string {
	at := func(seconds time.Duration) time.Time { return time.Unix(1_740_000_000, 0).Add(seconds * time.Second) }
	rules := "User-agent: GPTBot\nDisallow: /\n\nUser-agent: *\nCrawl-delay: 30\nDisallow: /" + markup + "\n"
	archive := warctest.Gzip(
		warctest.Response("https://unruly.test/"+markup+"/early", at(0), 200, ""),
		warctest.Response("https://unruly.test/robots.txt", at(10), 200, rules),
		warctest.Response("https://unruly.test/"+markup+"/page", at(20), 200, "", "X-Robots-Tag: noai"),
		warctest.Response("https://unruly.test/robots.txt", at(30), 200, "# moved down a line\n"+rules),
		warctest.Response("https://unruly.test/"+markup+"/again", at(40), 200, ""),
		warctest.Response("https://closing.test/robots.txt", at(41), 200, "User-agent: *\nDisallow:\n"),
		warctest.Response("https://closing.test/robots.txt", at(42), 200, "User-agent: *\nDisallow: /\n"),
		warctest.Response("https://down.test/robots.txt", at(50), 503, ""),
		warctest.Response("https://down.test/", at(60), 200, ""),
		warctest.Response("https://cut.test/", at(70), 200, "the archive ends within this record"),
	)
	path := filepath.Join(folder, "a&amp;b.warc.gz")
	if err := os.WriteFile(path, archive[:len(archive)-30], 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func queryReportTables(t *testing.T, out, query string) [][]string {
	t.Helper()
	views := ""
	for _, table := range []string{"urls", "sites", "robots", "problems", "signals", "groups"} {
		views += "create view " + table + " as from '" + table + "/*.parquet';"
	}
	views += "create view audited as from sites where agent = 'CCBot';"
	views += "create view marks as select distinct origin, url, fetch_time, key from signals " +
		"where agent in ('*', 'ccbot') and key in " + pageRules + ";"
	// Every change in these inputs is to the group for "*".
	views += "create view changes as select origin from groups where agent = '*' " +
		"group by origin having count(distinct policy) > 1;"
	views += "create view folders as select max(common) as common from (select left(min(warc_filename), n) as common " +
		"from urls, range(300) as t(n) group by n having common = left(max(warc_filename), n)) where common like '%/';"
	duckdb := exec.Command(sharedtest.Program(t, "duckdb"), "-csv", "-noheader", "-c", views+query)
	duckdb.Dir = out
	output, err := duckdb.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	rows, err := csv.NewReader(strings.NewReader(string(output))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}
