package tablefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/problem"
)

// readFiles describes each row of a table of files, and each fault.
func readFiles(table string, opts FileOptions) (rows []string, err error) {
	sites, err := opts.Open(strings.NewReader(table), compression.Limits{})
	if err != nil {
		return nil, err
	}
	opts.BodyLimit = 1 << 20
	r, err := NewFileReader(sites, opts)
	if err == nil {
		err = r.Start(0, 0)
	}
	for err == nil {
		err = r.Next()
		if fault, ok := errors.AsType[*problem.Fault](err); ok {
			rows, err = append(rows, fmt.Sprintf("lost=%v %s", fault.Lost, fault.Detail)), nil
		} else if err == nil {
			var row FileRow
			row, err = r.Row()
			rows = append(rows, fmt.Sprintf("%s %s %d %q", row.Origin.Host, row.Time.Format("2006-01-02"), row.Status, row.Body))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return rows, err
}

func spellFiles(body string) map[string]string {
	quoted := `"` + strings.ReplaceAll(body, `"`, `""`) + `"`
	encoded, _ := json.Marshal(body)
	type row struct {
		Host    string `parquet:"host"`
		Date    string `parquet:"date"`
		Status  int32  `parquet:"status"`
		Content []byte `parquet:"content"`
	}
	var columnar bytes.Buffer
	_ = parquet.Write(&columnar, []row{{"a.example", "2024-03-04", 200, []byte(body)}, {"b.example", "2024-03-20", 404, nil}})
	return map[string]string{
		"CSV": "url,timestamp,status,content\nhttps://a.example/robots.txt,20240304000000,200," + quoted +
			"\nhttp://b.example,20240320000000,404,\n",
		"title and semicolons": "Files by domain\n\nRobots.txt;Domain;Date;HTTP Status\r\n" + quoted +
			";a.example;04/03/2024;200 OK\r\nNULL;B.example;20/03/2024;404.0\r\n",
		"old Mac": "host,date,status,body\ra.example,2024-03-04,200," + quoted + "\rb.example,2024-03-20,404,\r",
		"Spark": "origin,date,status,body\nhttps://a.example,2024-03-04,200,\"" + strings.ReplaceAll(body, `"`, `\"`) +
			"\"\nhttps://b.example,2024-03-20,404,\n",
		"escaped TSV": "host\tts\tstatus\ttext\na.example\t2024-03-04\t200\t" + strings.ReplaceAll(body, "\n", `\n`) +
			"\nb.example\t2024-03-20\t404\t\\N\n",
		"JSON Lines": `{"url":"https://web.archive.org/web/20240304id_/https://a.example/robots.txt","date":"2024-03-04",` +
			`"status":200,"content":` + string(encoded) + "}\n" + `{"url":"b.example","date":"2024-03-20","status":404}`,
		"a column of robots.txt URLs": "url,source,taken,size,status,body\nhttps://files.example/a.txt," +
			"https://a.example/robots.txt,4 March 2024,45000,200," + quoted +
			"\nhttps://files.example/b.txt,https://b.example/robots.txt,20 March 2024,45001,404,\n",
		"a spreadsheet's days": "host,snapshot,id,status,body\na.example,45355,1709510400,200," + quoted +
			"\nb.example,45371,1709510401,404,\n",
		"Parquet": columnar.String(),
	}
}

const awkwardBody = "User-agent: * # \"all\", url;domain\n\n# c.example,2024-01-01,200,x\nDisallow: /a|b\n"

func TestEverySpellingOfATableOfFilesGivesTheSameRows(t *testing.T) {
	// The long body reaches beyond both the head of a text and the limit on URLs.
	for _, body := range []string{awkwardBody, strings.Repeat(awkwardBody, 2000)} {
		want := []string{fmt.Sprintf("a.example 2024-03-04 200 %q", body), `b.example 2024-03-20 404 ""`}
		for name, table := range spellFiles(body) {
			if got, err := readFiles(table, FileOptions{}); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s, %d bytes: got %.200q, %v", name, len(body), got, err)
			}
		}
	}
}

func TestPartOfAFileNeverPassesForAll(t *testing.T) {
	for name, table := range map[string]string{
		"cut short": "domain,content\na.example,\"User-agent: *\nDisallow: /",
		"no quotes": "domain,content\na.example,User-agent: *\nDisallow: /\n",
	} {
		got, err := readFiles(table, FileOptions{})
		if err != nil || !strings.Contains(strings.Join(got, "\n"), "lost=true line") {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestTheColumnOfFilesCanBeNamed(t *testing.T) {
	const table = "domain,rules\na.example,User-agent: *\n"
	if _, err := readFiles(table, FileOptions{}); !errors.Is(err, ErrNoBodies) {
		t.Errorf("got %v", err)
	}
	got, err := readFiles(table, FileOptions{BodyColumn: "Rules", TimeColumn: "seen", TimeColumnShared: true})
	if want := []string{`a.example 0001-01-01 0 "User-agent: *"`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzFileReader(f *testing.F) {
	for _, table := range spellFiles(awkwardBody) {
		f.Add(table)
	}
	f.Fuzz(func(t *testing.T, table string) {
		rows, _ := readFiles(table, FileOptions{})
		if format, _ := binaryFormat([]byte(table)); format != Parquet && len(rows) > 1<<20 {
			t.Fatalf("%d bytes gave %d rows", len(table), len(rows))
		}
	})
}
