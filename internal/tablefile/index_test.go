package tablefile

import (
	"bytes"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/robotsaudit/robotsaudit/internal/compression"
)

type locatedURL struct {
	URL    string `parquet:"url"`
	File   string `parquet:"warc_filename"`
	Offset int64  `parquet:"warc_record_offset"`
}

// readIndexOf returns the URLs that are read for some sites from an index with two rows in each group.
func readIndexOf[Row any](t *testing.T, rows []Row, sites ...string) (urls []string) {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, parquet.MaxRowsPerRowGroup(2)); err != nil {
		t.Fatal(err)
	}
	table, err := FileOptions{}.Open(bytes.NewReader(file.Bytes()), compression.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	r, _ := NewIndexReader(table)
	r.SkipGroupsWithout(NewSiteKeys(sites))
	if err := r.Start(0, 0); err != nil {
		t.Fatal(err)
	}
	for r.Next() == nil {
		urls = append(urls, r.Row().URL)
	}
	return urls
}

func TestRowGroupsAreSkippedByTheirSURTKeys(t *testing.T) {
	type row struct {
		Key string `parquet:"url_surtkey"`
		locatedURL
	}
	var rows []row
	for _, key := range []string{
		"com,a)/", "com,b)/a", "com,b)/robots.txt", "com,b,www)/robots.txt", "com,c)/", "com,e)/", "org,a)/", "org,b)/",
	} {
		rows = append(rows, row{key, locatedURL{URL: key}})
	}
	for site, want := range map[string]int{"b.com": 4, "www2.b.com": 4, "d.com": 2, "f.com": 0, "b.org": 2, "z.org": 0} {
		if got := readIndexOf(t, rows, site); len(got) != want {
			t.Errorf("%s: read %q", site, got)
		}
	}
}

func TestRowGroupsAreSkippedByTheirURLs(t *testing.T) {
	urls := []string{
		"http://a.com/", "http://b.com/robots.txt", "http://c.com/", "http://d.com/",
		"http://x.com/", "https://a.com/", "https://c.com/", "https://d.com/", "https://www.b.com/a", "https://www.b.com/b",
	}
	var rows []locatedURL
	for _, url := range urls {
		rows = append(rows, locatedURL{URL: url})
	}
	if got := readIndexOf(t, rows, "b.com"); !slices.Equal(got, slices.Concat(urls[:2], urls[8:])) {
		t.Errorf("b.com: read %q", got)
	}
	if got := readIndexOf(t, rows, "y.com"); !slices.Equal(got, urls[4:6]) {
		t.Errorf("y.com: read %q", got)
	}
}
