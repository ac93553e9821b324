package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/robotsaudit/robotsaudit/internal/testkit/browsertest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/storetest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

// runRecipe runs the commands below a heading of the recipes, with a value for their variable.
func runRecipe(t *testing.T, dir, heading, index string) {
	manual, err := os.ReadFile(filepath.Join(sharedtest.Root(), "docs", "recipes.md"))
	stopOn(t, err)
	_, section, _ := strings.Cut(string(manual), "### "+heading+"\n")
	_, block, _ := strings.Cut(section, "```console\n")
	block, _, _ = strings.Cut(block, "```")
	for line := range strings.Lines(strings.ReplaceAll(block, "$index", index)) {
		switch words := strings.Fields(line); words[0] {
		case "robotsaudit":
			runCaseCommand(t, dir, words[1:], []int{0})
		case "wget":
			wget := exec.CommandContext(t.Context(), sharedtest.Program(t, "wget"), append(words[1:], "--no-proxy")...)
			wget.Dir = dir
			const someServerSaidNo = 8
			if output, err := wget.CombinedOutput(); err != nil && wget.ProcessState.ExitCode() != someServerSaidNo {
				t.Fatalf("wget: %v\n%s", err, output)
			}
		}
	}
}

func TestWgetFetchesTheRulesThatACorpusLacks(t *testing.T) {
	site := func(handler http.HandlerFunc) string { return storetest.Serve(t, handler).URL }
	file := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, text) }
	}
	blocks, open := site(file("User-agent: GPTBot\nDisallow: /a\n")), site(http.NotFound)
	moved := site(http.RedirectHandler(site(file("User-agent: *\nContent-Signal: ai-train=no\nAllow: /\n"))+"/rules",
		http.StatusMovedPermanently).ServeHTTP)
	urls := []string{open + "/a", blocks + "/a", blocks + "/b", blocks + "/c", moved + "/a", moved + "/b"}
	dir := writeTestFiles(t, map[string]string{"corpus/a.csv": "url\n" + strings.Join(urls, "\n") + "\n"})
	runRecipe(t, dir, "A corpus with no rules", "")

	files := readFolderFiles(t, dir)
	for name, want := range map[string]string{
		"first/robots_to_fetch.txt":    blocks + "/robots.txt\n" + moved + "/robots.txt\n" + open + "/robots.txt\n",
		"filtered/kept/a.csv":          "url\n" + open + "/a\n" + blocks + "/b\n" + blocks + "/c\n",
		"filtered/robots_to_fetch.txt": "",
		"filtered/unknown_hosts.csv":   "host,rows,reason\n",
	} {
		if got, exists := files[name]; !exists || string(got) != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestFineWebIsFilteredByItsOwnSitesRecords(t *testing.T) {
	archives := map[string][]byte{}
	var index strings.Builder
	index.WriteString("url,warc_filename,warc_record_offset,warc_record_length\n")
	for _, host := range []string{"a.example", "b.example", "other.example"} {
		url := "https://" + host + "/robots.txt"
		member := warctest.Gzip(warctest.Response(url, minutesIn(0), 200, "User-agent: CCBot\nDisallow: /x"))
		archives["/"+host+".warc.gz"] = member
		fmt.Fprintf(&index, "%s,%s.warc.gz,0,%d\n", url, host, len(member))
	}
	archives["/cc-index/index.csv"] = []byte(index.String())
	server := storetest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "other") {
			t.Errorf("%s was requested", r.URL)
		}
		http.ServeContent(w, r, "", minutesIn(0), bytes.NewReader(archives[r.URL.Path]))
	}))
	type document struct {
		Text   string `parquet:"text"`
		ID     string `parquet:"id"`
		URL    string `parquet:"url"`
		Date   string `parquet:"date"`
		Tokens int64  `parquet:"token_count"`
	}
	var shard bytes.Buffer
	stopOn(t, parquet.Write(&shard, []document{
		{"one", "<urn:1>", "http://www.a.example/x", "2013-05-18T05:48:54Z", 1},
		{"two", "<urn:2>", "https://b.example/y", "2013-05-18T05:48:54Z", 20},
	}))
	dir := writeTestFiles(t, map[string]string{"fineweb/000_00000.parquet": shard.String()})
	runRecipe(t, dir, "FineWeb", server.URL+"/cc-index/index.csv")
	wantMentions(t, string(readFolderFiles(t, dir)["filtered/summary.json"]),
		`"kept": 1,`, `"removed_weight": 1,`, `"origins_to_fetch": 0,`, `"robots_fetches": 2,`)
}

// filterFigures gives the name and value of every figure that a filter's report should mark up.
const filterFigures = `
	unpivot (select count(*) as "rows", count(*) filter (removed) as removed, count(*) filter (not removed) as kept,
		count(*) filter (verdict = 'unknown') as unknown, count(distinct filename) as inputs,
		count(*) filter (verdict != 'unknown' and robots_time is null) as judged_by_undated_file,
		count(distinct host) filter (removed) as domains,
		count(distinct host) filter (reason = 'no_robots') as origins_to_fetch,
		(select count(*) from 'robots/*.parquet') as robots_fetches,
		(select count(*) from 'problems/*.parquet') as problems
	from decisions) on columns(*);
	select 'removed_by.' || removed_by, count(*) from decisions where removed group by all;
	select 'kept_by.' || verdict, count(*) from decisions where not removed group by all;
	select 'unknown.' || reason, count(*) from decisions where verdict = 'unknown' group by all;
	select 'rules_of.' || strftime(robots_time, '%Y-%m'), count(*) from decisions
		where robots_time is not null group by all;
	select 'problem.' || code, count(*) from 'problems/*.parquet' group by all;`

func queryDecisions(t *testing.T, out, query string) [][]string {
	const view = `set timezone = 'UTC'; create view decisions as select *, split_part(url, '/', 3) as host
		from read_parquet('decisions/*.parquet', filename = true);`
	duckdb := exec.CommandContext(t.Context(), sharedtest.Program(t, "duckdb"), "-csv", "-noheader", "-c", view+query)
	duckdb.Dir = out
	text, err := duckdb.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	stopOn(t, err)
	return rows
}

func TestFilterReportAgreesWithTheDecisions(t *testing.T) {
	const markup = "<img src=x onerror=alert(1)>"
	var study []byte
	files := map[string]string{
		"robots.txt": "User-agent: CCBot\nDisallow: /0\n", "in/" + markup + ".csv": "url\nnonsense\n",
	}
	bodies := []string{"User-agent: GPTBot\nDisallow: /", "User-agent: *\nDisallow: /1\nContent-Signal: ai-train=no", ""}
	for site := range 12 {
		origin := fmt.Sprintf("https://s%d.example", site)
		if site < 9 {
			fetched := minutesIn(0).AddDate(0, site/2, 0)
			study = append(study, warctest.Response(origin+"/robots.txt", fetched, 200, bodies[site%3])...)
		}
		for page := range site + 1 {
			files[fmt.Sprintf("in/%d.jsonl", page%2)] += fmt.Sprintf("{\"url\":\"%s/%d\"}\n", origin, page)
		}
	}
	files["study.warc"] = string(study)
	dir := writeTestFiles(t, files)
	runCaseCommand(t, dir, strings.Fields("filter in --robots study.warc --robots https://s9.example=robots.txt "+
		"--agent GPTBot,CCBot -o out"), []int{0})
	out := filepath.Join(dir, "out")
	page := browsertest.Open(t, filepath.Join(out, "report.html"))

	want := map[string]string{}
	for _, row := range queryDecisions(t, out, filterFigures) {
		want[row[0]] = row[1]
	}
	got := browsertest.Evaluate[map[string]string](page, `Object.fromEntries(
		[...document.querySelectorAll("[data-figure]")].map(e => [e.dataset.figure, e.innerText.replaceAll(",", "")]))`)
	if !maps.Equal(got, want) {
		t.Errorf("the figures are\n%v, and by SQL\n%v", got, want)
	}
	for section, query := range map[string]string{
		"domains": "select host, count(*) n from decisions where removed group by all order by n desc, host",
		"unknown": "select host, count(*) n from decisions where reason = 'no_robots' group by all order by n desc",
		"agents":  "select a, count(*) n from (select unnest(disallowed_agents) a from decisions) group by a order by n desc",
	} {
		var listed [][]string
		for _, row := range page.Rows(section) {
			listed = append(listed, []string{strings.Fields(row[0])[0], strings.Fields(row[1])[0]})
		}
		if want := queryDecisions(t, out, query); !slices.EqualFunc(listed, want, slices.Equal) {
			t.Errorf("%s lists %v, and SQL gives %v", section, listed, want)
		}
	}
	wantMentions(t, browsertest.Evaluate[string](page, "document.body.innerText"),
		"GPTBot or CCBot", "2025-03-04 to 2025-07-04", markup+".csv", readManifest(t, out).Inputs[0].SHA256)
}
