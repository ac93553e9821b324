package tablefile

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// document is 2 KB of prose, as a corpus holds it.
var document = strings.Repeat(strings.Repeat("Some words of a page. ", 11)+"\"Quoted.\"\n", 8)

const benchmarkURL = "https://a.example/articles/1.html"

// benchmarkSyntax reads the first column of a row, over and over.
func benchmarkSyntax(b *testing.B, s syntax, line []byte) {
	row := cells{make([]string, 3), []bool{true, false, false}}
	scanner := textfile.Over(line, '\n')
	for b.Loop() {
		end, _ := scanner.EndOfLine(0)
		if s.parse(scanner, end, row); row.values[0] != benchmarkURL {
			b.Fatal(row.values)
		}
	}
}

// BenchmarkJSONLines finds the URL of a document, and checks that its line is whole.
func BenchmarkJSONLines(b *testing.B) {
	line := []byte(`{"text":` + string(gjson.AppendJSONString(nil, document)) +
		`,"id":"1","metadata":{"url":"` + benchmarkURL + `","score":0.5}}`)
	b.Run("ours", func(b *testing.B) { benchmarkSyntax(b, newJSONLines(map[string]int{"metadata.url": 0}), line) })
	b.Run("gjson", func(b *testing.B) {
		for b.Loop() {
			if !gjson.ValidBytes(line) || gjson.GetBytes(line, "metadata.url").Str != benchmarkURL {
				b.Fatal("no URL")
			}
		}
	})
}

func BenchmarkCSV(b *testing.B) {
	for name, text := range map[string]string{"urls": "200", "documents": strings.ReplaceAll(document, `"`, `""`)} {
		line := []byte(benchmarkURL + `,2025-03-24T15:04:05Z,"` + text + "\"\n")
		b.Run(name+"/ours", func(b *testing.B) { benchmarkSyntax(b, &delimited{separator: ',', width: 3}, line) })
		b.Run(name+"/library", func(b *testing.B) {
			file := bytes.NewReader(nil)
			r := csv.NewReader(file)
			r.ReuseRecord = true
			for b.Loop() {
				file.Reset(line)
				if values, err := r.Read(); err != nil || values[0] != benchmarkURL {
					b.Fatal(values, err)
				}
			}
		})
	}
}
