package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/report"
)

// writeLists has pyarrow and polars save one table, whose rows have a page and a list of images, in several formats.
const writeLists = `
import json, polars as pl, pyarrow as pa, pyarrow.parquet as pq, csv
a, b = "https://a.example/", "https://b.example/"
rows = [{"page": p, "images": i} for p, i in [
    (a + "1", [a + "2", None, a + "x,y"]), (a + "3", []), (a + "4", None), (None, [b + "5", a + "x6", a + "x7"]),
    (a + "8", [b + "9"]), (a + "x10", [a + "x11"]), (None, [None])]]
pq.write_table(pa.Table.from_pylist(rows), "in/pyarrow.parquet", row_group_size=3)
pl.DataFrame(rows).write_ipc("in/polars.arrow")
open("in/json.jsonl", "w").writelines(json.dumps(r, separators=(",", ":")) + "\n" for r in rows)
csv.writer(open("in/python.csv", "w")).writerows([rows[0].keys()] + [r.values() for r in rows])
`

func writeDataFrames(t *testing.T, dir, script string) {
	t.Helper()
	python := exec.CommandContext(t.Context(), sharedtest.Program(t, sharedtest.DataFramePython), "-c", script)
	python.Dir = dir
	if output, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestARowGoesIfAnyOfItsURLsDoes(t *testing.T) {
	dir := writeTestFiles(t, map[string]string{"in/README": "", "robots.txt": "User-agent: B\nDisallow: /x\n"})
	writeDataFrames(t, dir, writeLists)
	filter := "filter in --robots https://a.example=robots.txt --agent A,B --url-column page -o out --url-column "
	wantMentions(t, runCaseCommand(t, dir, strings.Fields(filter+"imagse"), []int{1}), "imagse")
	runCaseCommand(t, dir, strings.Fields(filter+"images"), []int{0})
	want := []string{
		"0 https://a.example/x,y disallowed rule 2 https://a.example [B] true",
		"1 https://a.example/3 allowed no_rule 0 https://a.example [] false",
		"2 https://a.example/4 allowed no_rule 0 https://a.example [] false",
		"3 https://a.example/x6 disallowed rule 2 https://a.example [B] true",
		"4 https://b.example/9 unknown no_robots 0 [] false",
		"5 https://a.example/x10 disallowed rule 2 https://a.example [B] true",
		"6 unknown bad_url 0 [] false",
	}
	for _, name := range []string{"pyarrow", "polars", "json", "python"} {
		got := readDecisions(t, report.Decisions, filepath.Join(dir, "out", "decisions", name+".parquet"))
		if !slices.Equal(got, want) {
			t.Errorf("%s: got\n%s", name, strings.Join(got, "\n"))
		}
	}
}

func TestTheLastURLOfALongListCountsWithNoFlag(t *testing.T) {
	dir := writeTestFiles(t, map[string]string{"in/README": "", "robots.txt": "User-agent: *\nDisallow: /x\n"})
	writeDataFrames(t, dir, `
import json, pyarrow as pa, pyarrow.parquet as pq
urls = ["https://a.example/%060d" % i for i in range(1000)] + ["https://a.example/x"]
for name, cell in [("typed", urls), ("json", json.dumps(urls)), ("joined", " ".join(urls))]:
    pq.write_table(pa.table({"url": [cell]}), "in/%s.parquet" % name, use_dictionary=False)
`)
	runCaseCommand(t, dir, strings.Fields("filter in --robots https://a.example=robots.txt --agent A -o out"), []int{0})
	for _, name := range []string{"typed", "json", "joined"} {
		got := readDecisions(t, report.Decisions, filepath.Join(dir, "out", "decisions", name+".parquet"))
		if want := "0 https://a.example/x disallowed rule 2 https://a.example [A] true"; !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %.300q", name, got)
		}
	}
}

func TestListsOfURLsInTextAreReadAsPeopleWriteThem(t *testing.T) {
	cells := map[string]bool{
		"OPEN SHUT": true, "OPEN\nSHUT": true, "OPEN|SHUT": true, "OPEN;SHUT": true, "OPEN,SHUT": true,
		"OPEN?a=1, SHUT": true, "[OPEN?a=1,SHUT]": true, "[OPEN SHUT]": true, "{OPEN,SHUT}": true, `{"OPEN","SHUT"}`: true,
		"('OPEN', 'SHUT')": true, `[["OPEN"], ["SHUT"]]`: true, `[null,{"alt":"a, b","src":"SHUT"}]`: true,
		"[None None 'SHUT']": true, "['OPEN' nan\n 'SHUT']": true, "{NULL,SHUT}": true, `{"alt": "a", "src": "SHUT"}`: true,
		"{OPEN,NULL,OPEN/end,NULL}": true, "[None 'OPEN' None]": false, "[OPEN/a b.jpg, NULL]": false,
		"OPEN/y,OPEN": true, // A rule matches it as one URL.
		"OPEN OPEN":   false, "OPEN?from=a,SHUT": false, "OPEN/2020/SHUT": false, "[{'alt': 'a', 'src': 'OPEN'}]": false,
	}
	spell := strings.NewReplacer("OPEN", "https://a.example/open", "SHUT", "https://a.example/x", `"`, `""`)
	table := "urls,goes\n"
	for cell, goes := range cells {
		table += fmt.Sprintf("\"%s\",%t\n", spell.Replace(cell), goes)
	}
	dir := writeTestFiles(t, map[string]string{
		"a.csv": table, "robots.txt": "User-agent: *\nDisallow: /x\nDisallow: /open/y,\nDisallow: /*end$\n",
	})
	runCaseCommand(t, dir, strings.Fields(
		"filter a.csv --robots https://a.example=robots.txt --agent A --url-column urls --max-unknown 0 -o out"), []int{0})
	files := readFolderFiles(t, filepath.Join(dir, "out"))
	if kept, removed := string(files["kept/a.csv"]), string(files["removed/a.csv"]); strings.Contains(kept, "true") ||
		strings.Contains(removed, "false") {
		t.Errorf("kept is\n%s\nand removed is\n%s", kept, removed)
	}
}

func TestATableThatLacksANamedColumnOfURLsIsRefused(t *testing.T) {
	dir := writeTestFiles(t, map[string]string{
		"in/both.csv":  "page,image\nhttps://a.example/,https://a.example/\n",
		"in/image.csv": "image,width\nhttps://a.example/x,1\n",
		"one.jsonl":    `{"url":"https://a.example/"}`,
		"one.csv":      "page\nhttps://a.example/\nhttps://a.example/x\n",
	})
	for input, missing := range map[string]string{
		"in --url-column page --url-column image": `"page"`, "one.csv --url-column image": `"image"`,
		"one.jsonl --url-column image": `"image" in any row; the columns of the first rows are "url"` + "\n",
	} {
		said := runCaseCommand(t, dir, strings.Fields("filter --agent A -o out "+input), []int{1})
		wantMentions(t, said, "there is no column "+missing)
	}
}

func TestAKeptRowIsReservedIfAnyOfItsURLsIs(t *testing.T) {
	dir := writeTestFiles(t, map[string]string{
		"a.csv": "page,image\nhttps://a.example/,https://b.example/\n",
		"a.txt": "User-agent: *\nAllow: /\n", "b.txt": "User-agent: *\nContent-Signal: ai-train=no\nAllow: /\n",
	})
	said := runCaseCommand(t, dir, strings.Fields("filter a.csv --url-column page --url-column image --agent GPTBot "+
		"--robots https://a.example=a.txt --robots https://b.example=b.txt --drop-reserved=false -o out"), []int{0})
	wantMentions(t, said, "Kept 1 row that a statement reserves")
}
