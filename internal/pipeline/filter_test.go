package pipeline

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

func filterRequest(options report.Options, tables ...string) plan.Request {
	options.At = report.AtLatest
	if options.Unknown == "" {
		options.Unknown, options.Unreachable = plan.Keep, plan.Drop
	}
	return plan.Request{Command: plan.CommandFilter, Inputs: tables, Options: options}
}

func runFilter(
	t *testing.T,
	settings Settings,
	request plan.Request,
) (summary render.FilterSummary, read func(name string) []string) {
	t.Helper()
	text, err := Run(t.Context(), request, settings)
	if err != nil {
		t.Fatal(err)
	}
	must(0, json.Unmarshal(text, &summary))
	return summary, func(name string) []string {
		return strings.Fields(string(must(os.ReadFile(filepath.Join(settings.Out, name)))))
	}
}

func TestFilterTellsRulesFromOutagesAndUnknowns(t *testing.T) {
	options := report.Options{Agent: []string{"A,B"}, WeightColumn: "tokens", Robots: []string{
		writeWARC(
			t,
			response(
				robotsA,
				at(0),
				"User-agent: B\nDisallow: /x",
			),
			warctest.Response("https://down.example/robots.txt", at(0), 503, ""),
		),
	}}
	table := writeFile(
		t,
		"t.csv",
		[]byte(
			"url,tokens\nhttps://z.example/,1\n"+pageA+",20\nhttps://down.example/,300\nhttps://a.example/,4000\n"+
				"nonsense,50000\n",
		),
	)

	summary, read := runFilter(t, newSettings(t), filterRequest(options, table))
	checkLines(t, read("kept/t.csv"), "url,tokens", "https://z.example/,1", "https://a.example/,4000", "nonsense,50000")
	checkLines(
		t,
		read("removed/t.csv"),
		"url,tokens,disallowed_agents",
		pageA+",20,B",
		`https://down.example/,300,"A,B"`,
	)
	checkEqual(
		t,
		"removed",
		fmt.Sprint(summary.RemovedBy),
		"map[reserved:{0 0} rule:{1 20} unknown:{0 0} unreachable:{1 300}]",
	)
	checkEqual(t, "kept", fmt.Sprint(summary.KeptBy), "map[allowed:{1 4000} unknown:{2 50001} unreachable:{0 0}]")
	checkEqual(t, "by agent", fmt.Sprint(summary.RemovedByAgent), "map[A:{1 300} B:{2 320}]")
	checkLines(
		t,
		read("domains.jsonl")[:1],
		`{"domain":"a.example","rows":1,"weight":20,"agents":{"B":{"rows":1,"weight":20}}}`,
	)

	options.Unknown, options.Unreachable = plan.Drop, plan.Keep
	_, read = runFilter(t, newSettings(t), filterRequest(options, table))
	checkLines(t, read("kept/t.csv"), "url,tokens", "https://down.example/,300", "https://a.example/,4000")
}

func TestFilterDropsReservedRows(t *testing.T) {
	archive := signalsArchive(t)
	var urls string
	for _, path := range []string{"/meta", "/other-bot", "/tdm", "/tdm/waived", "/usage", "/unseen"} {
		urls += "https://a.example" + path + "\n"
	}
	table := writeFile(t, "t.csv", []byte("url\n"+urls))
	for _, source := range []string{archive, runAudit(t, report.Options{Signals: true}, archive).Name} {
		_, read := runFilter(
			t,
			newSettings(t),
			filterRequest(report.Options{Agent: []string{"Bot"}, Robots: []string{source}, DropReserved: true}, table),
		)
		checkLines(
			t,
			read("kept/t.csv"),
			"url",
			"https://a.example/other-bot",
			"https://a.example/tdm/waived",
			"https://a.example/unseen",
		)
	}
}

// With so many versions the rows are sorted again by time, and must not lose their pages' statements.
func TestFilterDropsReservedRowsAmongManyVersions(t *testing.T) {
	const day = 24 * 3600
	const reserved = `<meta name="tdm-reservation" content="1">`
	page := func(path string, seconds float64, body string) []byte {
		return warctest.Response("https://a.example"+path, at(seconds), 200, body, "Content-Type: text/html")
	}
	records := [][]byte{page("/later", 0, `<meta name="tdm-reservation" content="0">`), page("/later", 5*day, reserved)}
	table := "url,fetch_time\n"
	for i := range 8 {
		rules := fmt.Sprintf("User-agent: *\nDisallow: /%d\n", i)
		records = append(records, response(robotsA, at(float64(2*i*day)), rules))
		for _, path := range []string{"/3", "/later", "/busy"} {
			table += "https://a.example" + path + "," + at(float64(2*i*day+60)).Format(time.RFC3339) + "\n"
		}
	}
	for i := range 20 { // These are too many copies to take along.
		records = append(records, page("/busy", float64(i), reserved))
	}
	options := report.Options{Agent: []string{"Bot"}, Robots: []string{writeWARC(t, records...)}, DropReserved: true}
	request := filterRequest(options, writeFile(t, "t.csv", []byte(table)))
	request.Options.At = "fetch"
	_, read := runFilter(t, newSettings(t), request)
	kept := map[string]int{}
	for _, line := range read("kept/t.csv")[1:] {
		url, _, _ := strings.Cut(line, ",")
		kept[url]++
	}
	checkEqual(t, "kept rows", kept, map[string]int{"https://a.example/3": 7, "https://a.example/later": 3})
}

func TestFilterKeepsRowOrderAcrossPiecesRangesAndSpills(t *testing.T) {
	c := writeCrawl(t, 2000, 400)
	truth := filepath.Join(c.dir, "truth.csv")
	want := []string{"url,site,ccbot,gptbot"}
	for _, row := range readCSV(truth) {
		if row[2] != "disallowed" && row[3] != "disallowed" {
			want = append(want, strings.Join(row, ","))
		}
	}
	sibling := writeFile(t, "truth.csv", must(os.ReadFile(truth)))
	for _, memory := range []int64{1 << 30, 100 << 10} {
		settings := newSettings(t)
		settings.Workers, settings.Memory = 4, memory
		summary, read := runFilter(
			t,
			settings,
			filterRequest(report.Options{Agent: twoAgents.Agent, Robots: []string{c.robots}}, truth, sibling),
		)
		checkLines(t, read("kept/00000-truth.csv"), want...)
		checkLines(t, read("kept/00001-truth.csv"), want...)
		checkEqual(t, "rows", summary.Rows, 4000)
	}
}
