package sitepath

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// read returns the site and time of the first path, among the others.
func read(folder string, order timetext.Order, paths ...string) string {
	naming, err := NamingOf(folder, paths, order)
	if err != nil {
		return err.Error()
	}
	f, ok := naming.Parse(paths[0])
	if !ok {
		return ""
	}
	text := f.Origin.String()
	if f.AnyScheme {
		text = strings.TrimPrefix(text, "https://")
	}
	if f.Doubtful {
		text += "?"
	}
	if t := f.Time.Instant(); !t.IsZero() {
		text += " " + strings.TrimSuffix(t.Format(time.DateTime), " 00:00:00")
	}
	return text
}

func TestAPathNamesItsSiteAndTime(t *testing.T) {
	const day, noon = "a.example 2024-03-01", "a.example 2024-03-01 12:00:00"
	for want, paths := range map[string][]string{
		"a.example": {
			"A.example.txt", "a.example", "a.example.robots.txt", "a.example-robots.txt", "a.example_robots", "robots_a.example",
			"a.example/robots.txt", "sites/v2/a.example/robots.txt.gz", "host=a.example/robots.txt", "robots-a.example.txt",
			"00000012/a.example.txt", "2024/a.example.txt", "data.v2/a.example.txt",
			"a.example/robots.txt.1", "a.example/robots (2).txt",
		},
		day: {
			"2024-03-01/a.example.txt", "a.example_20240301.txt", "a.example-2024-03-01", "a.example.2024.03.01.txt",
			"20240301_a.example.txt", "2024-03-01-a.example.txt", "a.example/2024/03/01/robots.txt", "2024/3/1/a.example",
			"a.example/2024/03/01.txt", "a.example/robots_2024_03_01.txt", "a.example/2024-03-01-robots.txt",
			"crawl-2024-03-01/a.example.txt", "date=2024-03-01/a.example", "a.example/robots.txt.20240301",
			"1Mar2024/a.example.txt", "March 1, 2024/a.example.txt", "a.example_robots.txt_20240301",
			"year=2024/month=03/day=01/a.example.txt",
		},
		noon: {
			"20240301120000/a.example/robots.txt", "a.example/20240301120000.html", "a.example/20240301120000id_.txt.gz",
			"a.example/robots.txt/20240301120000.snapshot", "a.example/2024-03-01T12:00:00Z.php", "a.example_1709294400.txt",
			"a.example_2024-03-01_12-00-00.txt", "2024-03-01/a.example_20240301_1200.txt", "a.example/2024030112",
			"web.archive.org/web/20240301120000/a.example/robots.txt", "a.example/2024-03-01T13:00:00.123+01:00.txt",
			"a.example/2024-03-01T07:00:00-05:00.txt", "20240301T083000-0330/a.example.txt",
		},
		"b_c.a.example":                {"b_c.a.example.txt"},
		"163.com":                      {"163.com.txt"},
		"www.a.example":                {"a.example/www.a.example/robots.txt"},
		"news-20240301.example":        {"news-20240301.example.txt"},
		"20240301.example":             {"20240301.example.txt", "20240301.example/robots.txt"},
		"20240301.a.example":           {"20240301.a.example.txt"},
		"robots.a.example":             {"robots.a.example.txt"},
		"a20240301.example 2023-01-02": {"a20240301.example_20230102.txt"},
		"http://a.example":             {"http_a.example.txt"},
		"192.0.2.1:8080":               {"192.0.2.1:8080/robots.txt"},
		"onet.pl?":                     {"onet.pl"},
		"onet.pl":                      {"onet.pl.txt"},
		"": {
			"robots.txt", "README.txt", "README.md", "notes-1.2.txt", "sites.csv", "index.html", ".a.example.txt",
			".git/a.example", "a.example/index.html", "a.example/sitemap.txt", "a.example.png", "a.example.old.txt",
			"a.example/20241301120000.txt", "a.example/20240301.parquet", "a.example/b.example.txt",
			"2024-03-01/a.example_20230101.txt", "2024-03-01.txt", "001_a.example.txt",
		},
	} {
		for _, path := range paths {
			if got := read("/data", 0, path); got != want {
				t.Errorf("%s: got %q, want %q", path, got, want)
			}
		}
	}
}

func TestTheFolderSettlesWhatOnePathCannot(t *testing.T) {
	for _, c := range []struct {
		folder      string
		order       timetext.Order
		paths, want string
	}{
		{"/data/a.example", 0, "20240301.txt", "a.example 2024-03-01"},
		{"/data/a.example/20240301", 0, "robots.txt", "a.example 2024-03-01"},
		{"/data/a.example", 0, "b.example.txt", "b.example"},
		{"/d", 0, "20240301.a.example.txt 20240302.b.example.txt", "a.example 2024-03-01"},
		{"/d", 0, "20240301-a.example.txt b.example.txt c.example.txt", "20240301-a.example"},
		{"/d", 0, "01-03-2024/a.example 13-03-2024/a.example", "a.example 2024-03-01"},
		{"/d", timetext.MonthFirst, "01-03-2024/a.example", "a.example 2024-01-03"},
		{"/d", 0, "01-03-2024/a.example", "the date in \"01-03-2024/a.example\" could be day first or month first"},
	} {
		if got, _, _ := strings.Cut(read(c.folder, c.order, strings.Fields(c.paths)...), ","); got != c.want {
			t.Errorf("%s: got %q, want %q", c.paths, got, c.want)
		}
	}
}

func BenchmarkFolder(b *testing.B) {
	paths := make([]string, 1000)
	for i := range paths {
		paths[i] = fmt.Sprintf("20240301120000/www.site-%d.example/robots.txt", i)
	}
	for b.Loop() {
		naming, _ := NamingOf("/data", paths, 0)
		for _, path := range paths {
			naming.Parse(path)
		}
	}
}
