package report_test

import (
	"bytes"
	"fmt"
	"log"
	"strings"

	"github.com/robotsaudit/robotsaudit/report"
)

func ExampleTable_NewWriter() {
	var file bytes.Buffer
	w := report.Problems.NewWriter(&file, report.Parquet)
	problem := report.Problem{File: "a.warc.gz", Offset: report.Some[int64](48211), Code: "cut", Lost: true}
	if err := w.Write(&problem); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s/part-00000.%s starts with %s\n", report.Problems.Name(), report.Parquet, file.Next(4))
	// Output: problems/part-00000.parquet starts with PAR1
}

func ExampleTable_Read() {
	var file bytes.Buffer
	w := report.URLs.NewWriter(&file, report.Arrow)
	for _, row := range []report.URL{
		{URL: "https://example.com/", Verdict: "allowed"},
		{URL: "https://example.com/private/a", Verdict: "disallowed", Rule: "Disallow: /private", RuleLine: 2},
	} {
		if err := w.Write(&row); err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}

	r := bytes.NewReader(file.Bytes())
	for row, err := range report.URLs.Read(r, r.Size(), report.Equal{Column: "verdict", Value: "disallowed"}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: line %d, %s\n", row.URL, row.RuleLine, row.Rule)
	}
	// Output: https://example.com/private/a: line 2, Disallow: /private
}

func ExampleReadManifest() {
	manifest, err := report.ReadManifest(strings.NewReader(`{"format_version": 1, "totals": {"disallowed": 2}}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(manifest.Totals.Disallowed, "disallowed")
	// Output: 2 disallowed
}
