package plan

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/store"
)

func TestAPathNamesItsSiteAndTime(t *testing.T) {
	for address, want := range map[string]string{
		"/d/A.example.txt":                       "a.example",
		"/d/a.example.robots.txt":                "a.example",
		"/d/163.com.txt":                         "163.com",
		"/d/www.a.example/robots.txt":            "www.a.example",
		"/d/a.example/20240301120000.html":       "a.example 2024-03-01 12:00:00",
		"/d/a.example/20240301120000id_.txt.gz":  "a.example 2024-03-01 12:00:00",
		"s3://b/a.example/2024-03-01/robots.txt": "a.example 2024-03-01 00:00:00",
		"/d/a.example/20241301120000.txt":        "",
		"/d/a.example/20240301.parquet":          "",
		"/d/robots.txt":                          "",
		"/d/README.txt":                          "",
		"/d/notes-1.2.txt":                       "",
	} {
		got := ""
		f, ok := parseSiteFile(address)
		if ok {
			got = strings.TrimSuffix(f.Origin.Host+" "+f.Time.Format(time.DateTime), " 0001-01-01 00:00:00")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestOneInputCanHoldSeveralFiles(t *testing.T) {
	entries := []store.Entry{
		{Address: "/d/a.example/robots.txt", Size: 1}, {Address: "/d/ab.example.txt", Size: 2, Version: "old"},
	}
	in := siteFilesInput(entries)
	var got []string
	for _, f := range in.SiteFiles() {
		got = append(got, f.Origin.Host, f.Name)
	}
	if want := []string{"a.example", entries[0].Address, "ab.example", entries[1].Address}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	entries[1].Version = "new"
	if siteFilesInput(entries).Digest == in.Digest {
		t.Error("the digest does not follow the files")
	}
}

func TestATimeIsToldFromAUserName(t *testing.T) {
	for word, want := range map[string]string{
		"https://a.example@2024-03-01=f":                 "https://a.example@2024-03-01=f",
		"https://a.example:81/@2024-03-01T06:00+01:00=f": "https://a.example:81@2024-03-01T05:00:00Z=f",
		"https://a.example@20240301120000=f@1=x":         "https://a.example@2024-03-01T12:00:00Z=f@1=x",
		"https://me:secret@a.example=f":                  "https://a.example=f",
		"https://me@10.0.0.1:81=f":                       "https://10.0.0.1:81=f",
	} {
		if f, ok := cutOriginFile(word); !ok || f.redacted() != want {
			t.Errorf("%s: got %s, %v", word, f.redacted(), ok)
		}
	}
}
