package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
	"github.com/robotsaudit/robotsaudit/report"
)

func writeTestFiles(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		stopOn(t, os.MkdirAll(filepath.Dir(path), 0o777))
		stopOn(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return dir
}

func readDecisions(t *testing.T, table report.Table[report.Decision], path string) (lines []string) {
	content, err := os.ReadFile(path)
	stopOn(t, err)
	for d, err := range table.Read(bytes.NewReader(content), int64(len(content))) {
		stopOn(t, err)
		id := d.ID
		if d.NumericID.Valid {
			id = fmt.Sprint(d.NumericID.Value)
		}
		line := fmt.Sprintln(d.Row, id, d.URL, d.Verdict, d.Reason, d.RuleLine, d.RobotsOrigin, d.DisallowedAgents, d.Removed)
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func TestDecisionsLineUpWithEveryFormat(t *testing.T) {
	type document struct {
		ID  int64  `parquet:"id"`
		URL string `parquet:"url"`
	}
	var table, empty bytes.Buffer
	stopOn(t, parquet.Write(&empty, []document{}))
	stopOn(t, parquet.Write(&table, []document{
		{7, "http://a.example/x"}, {8, ""}, {9, "https://a.example/y"}, {10, "https://b.example/"},
	}))
	fetched := time.Date(2025, 3, 14, 0, 0, 0, 0, time.UTC)
	dir := writeTestFiles(t, map[string]string{
		"robots.warc":      string(warctest.Response("https://a.example/robots.txt", fetched, 200, "User-agent: B\nDisallow: /x")),
		"corpus/p.parquet": table.String(),
		"corpus/e.parquet": empty.String(),
		"corpus/c.csv":     "id,url\n7,http://a.example/x\n8,\n9,https://a.example/y\n10,https://b.example/\n",
		"corpus/j.jsonl": `{"id":7,"url":"http://a.example/x"}` + "\n" + `{"id":8,"url":"https://a.exa` + "\n\n" +
			`{"id":9,"url":"https://a.example/y"}` + "\n" + `{"id":10,"url":"https://b.example/"}` + "\n",
		"corpus/books.csv": "id,title\n1,Emma\n2,Persuasion\n",
	})
	out := filepath.Join(dir, "out")
	said := wantRunExit(t, exitLost, "filter", filepath.Join(dir, "corpus"), "--robots", filepath.Join(dir, "robots.warc"),
		"--agent", "A,B", "--match", "host", "--write", "decisions", "--id-column", "id", "-o", out)
	wantMentions(t, said, "3  no_robots", "5  bad_url")

	for name, form := range map[string]report.Table[report.Decision]{
		"p": report.DecisionsWithNumericIDs, "c": report.Decisions, "j": report.Decisions,
	} {
		want := []string{
			"0 7 http://a.example/x disallowed rule 2 https://a.example [B] true",
			"1 8 unknown bad_url 0 [] false",
			"2 9 https://a.example/y allowed no_rule 0 https://a.example [] false",
			"3 10 https://b.example/ unknown no_robots 0 [] false",
		}
		if name == "j" { // The damaged line gives no ID.
			want[1] = "1 unknown bad_url 0 [] false"
		}
		if got := readDecisions(t, form, filepath.Join(out, "decisions", name+".parquet")); !slices.Equal(got, want) {
			t.Errorf("%s: got\n%s", name, strings.Join(got, "\n"))
		}
	}
	if got := readDecisions(t, report.Decisions, filepath.Join(out, "decisions", "books.parquet")); len(got) != 2 {
		t.Errorf("the table with no URLs has the decisions %q", got)
	}
	// Reading fails unless the id column has the type that it has in the table's other shards.
	if got := readDecisions(t, report.DecisionsWithNumericIDs, filepath.Join(out, "decisions", "e.parquet")); got != nil {
		t.Errorf("the table with no rows has the decisions %q", got)
	}
	files := readFolderFiles(t, out)
	if got := string(files["unknown_hosts.csv"]); got != "host,rows,reason\nb.example,3,no_robots\n" {
		t.Errorf("unknown_hosts.csv is %q", got)
	}
	if _, written := files["kept/c.csv"]; written {
		t.Error("--write decisions wrote kept rows")
	}
}

func TestIDsAndWeightsKeepTheirValues(t *testing.T) {
	var table bytes.Buffer
	stopOn(t, parquet.Write(&table, []struct {
		URL      string `parquet:"url"`
		Unsigned uint64 `parquet:"unsigned"`
		Decimal  int64  `parquet:"decimal,decimal(2:12)"`
	}{{"https://a.example/", 1 << 63, 1250}}))
	dir := writeTestFiles(t, map[string]string{"t.parquet": table.String(), "robots.txt": "User-agent: *\nAllow: /"})
	for column, want := range map[string]float64{"unsigned": 1 << 63, "decimal": 12.5} {
		runCaseCommand(t, dir, strings.Fields("filter t.parquet --robots https://a.example=robots.txt --agent A "+
			"--id-column decimal -o "+column+" --weight-column "+column), []int{0})
		var summary struct{ Weight float64 }
		stopOn(t, json.Unmarshal(readFolderFiles(t, filepath.Join(dir, column))["summary.json"], &summary))
		rows := readDecisions(t, report.Decisions, filepath.Join(dir, column, "decisions", "t.parquet"))
		if summary.Weight != want || !strings.HasPrefix(rows[0], "0 12.50 ") {
			t.Errorf("%s: got the weight %g and the decisions %q", column, summary.Weight, rows)
		}
	}
}

func TestUnknownLimit(t *testing.T) {
	for text, wantExceeded := range map[string]bool{"5%": false, "4.9 %": true, "0%": true, "5": false, "4": true} {
		var limit unknownLimit
		stopOn(t, limit.Set(text))
		if limit.isExceededBy(5, 100) != wantExceeded {
			t.Errorf("%s: got %t for 5 of 100 rows", text, !wantExceeded)
		}
	}
	for _, text := range []string{"", "0.05", "101%", "-1", "NaN%", "some"} {
		if new(unknownLimit).Set(text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
