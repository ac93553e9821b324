package main

import (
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

func TestARowGoesIfAnyOfItsURLsDoes(t *testing.T) {
	dir := writeTestFiles(t, map[string]string{"in/README": "", "robots.txt": "User-agent: B\nDisallow: /x\n"})
	python := exec.CommandContext(t.Context(), sharedtest.Program(t, sharedtest.DataFramePython), "-c", writeLists)
	python.Dir = dir
	if output, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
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
