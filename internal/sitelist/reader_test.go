package sitelist

import (
	"archive/zip"
	"reflect"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

func readAll(text string, columns Columns) (rows []Row, list *Reader, err error) {
	list, err = NewReader(strings.NewReader(text), columns)
	if err != nil {
		return nil, nil, err
	}
	err = list.Each(func(row Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, list, err
}

var spellings = map[string]string{
	"hosts":                    "a.example\nb.example\n",
	"URLs":                     "https://www.a.example/x,y\nhttp://B.example:8080\n",
	"Tranco":                   "1,a.example\r\n2,b.example\r\n",
	"spaces":                   "1 a.example\n2 b.example\n",
	"host first":               "a.example,7.5\nb.example,3.25\n",
	"header":                   "Domain\na.example\nb.example",
	"unusual header":           "Outlet;Score\na.example;1,5\nb.example;2,5\n",
	"title":                    "Top sites, by domain\n\nRank\tDomain Name\n1\ta.example\n2\tb.example\n",
	"title and no names":       "My sites\na.example\nb.example\n",
	"comments":                 "# from c.example\na.example\n#d.example\n\n  www.b.example/  \n",
	"numbered header":          "#,site\n1,a.example\n2,b.example\n",
	"quoted":                   "\ufeff\"origin\",\"rank\"\n\"https://a.example\",\"1\"\n\"https://b.example\",\"2\"\n",
	"one line":                 "a.example b.example\n",
	"commas":                   "a.example, https://b.example/ # not c.example\n",
	"as in Python":             "['a.example', 'b.example']\n",
	"several in a cell":        "domain\na.example; b.example\n",
	"a second column of hosts": "domain,owner\na.example,c.example\nb.example,c.example\n",
	"reversed":                 "#harmonicc_pos\t#harmonicc_val\t#host_rev\n1\t3.1E7\texample.a\n2\t2.9E7\texample.b.www\n",
	"zip":                      zipOf("top-1m.csv", "__MACOSX/._top-1m.csv"),
	"JSON Lines":               `{"host":"a.example"}` + "\n" + `{"host":"b.example"}`,
}

func zipOf(names ...string) string {
	var data strings.Builder
	archive := zip.NewWriter(&data)
	for _, name := range names {
		file, _ := archive.Create(name) // Writing to memory cannot fail.
		_, _ = file.Write([]byte("1,a.example\n2,b.example\n"))
	}
	_ = archive.Close()
	return data.String()
}

func TestEverySpellingGivesTheSameRows(t *testing.T) {
	want := []Row{{Site: "a.example", Rank: 1}, {Site: "b.example", Rank: 2}}
	for name, text := range spellings {
		got, list, err := readAll(text, Columns{Rank: true})
		if err != nil || !reflect.DeepEqual(got, want) || list.Skipped > 0 {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestFurtherColumns(t *testing.T) {
	text := "rank,domain,Tokens,kind\n10,a.example,1e3,news\n,Total,5,\n20,bücher.example,,shop\n"
	got, list, err := readAll(text, Columns{Rank: true, Weight: "tokens", Labels: []string{"kind"}})
	want := []Row{{"a.example", 10, 1000, []string{"news"}}, {"xn--bcher-kva.example", 20, 0, []string{"shop"}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, %v", got, err)
	}
	if list.Skipped != 1 || list.FirstSkipped != `line 3: "Total"` {
		t.Errorf("skipped %d, first %s", list.Skipped, list.FirstSkipped)
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "not a list of sites",
		zipOf("a.csv", "b.csv"): "the zip holds 2 files",
		zipOf("a.csv")[:40]:     "the zip is damaged",
		zipOf("[Content_Types].xml", "xl/workbook.xml"): "save it as CSV",
		"name,n\nAlice,1\nBob,2\n":                      `the columns are "name", "n"`,
		"domain,size\na.example,1\n":                    `--weight-column: there is no column "n"`,
		"domain,n\na.example,12 kB\n":                   `line 2: column "n" holds "12 kB"`,
		"domain,n\na.example,1,200\n":                   "line 2: the row has 3 fields",
	} {
		if _, _, err := readAll(text, Columns{Weight: "n"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestASiteCoversBothSchemesAndOnlyWWW(t *testing.T) {
	list, err := NewReader(strings.NewReader("a.example\nwww.b.example\n"), Columns{})
	if err != nil {
		t.Fatal(err)
	}
	set, err := ReadSet(list)
	if err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]bool{
		"http://a.example": true, "https://www.a.example": true, "https://b.example": true,
		"https://m.a.example": false, "https://www.www.a.example": false, "https://aa.example": false,
	} {
		u, _ := weburl.Parse(url)
		if got := set.Covers(u.Origin); got != want {
			t.Errorf("%s: got %v", url, got)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, _, _ := readAll(text, Columns{Rank: true})
		for _, row := range rows {
			if row.Site == "" {
				t.Fatal("a row has no site")
			}
		}
	})
}
