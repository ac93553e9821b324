package plan

import (
	"slices"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/sitepath"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

func TestOneInputCanHoldSeveralFiles(t *testing.T) {
	entries := []store.Entry{
		{Address: "/d/a.example/robots.txt", Size: 1}, {Address: "/d/ab.example.txt", Size: 2, Version: "old"},
	}
	in := siteFilesInput("/d/", sitepath.Naming{}, entries)
	var got []string
	for _, f := range in.SiteFiles() {
		got = append(got, f.Origin.Host, f.Name)
	}
	if want := []string{"a.example", entries[0].Address, "ab.example", entries[1].Address}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	entries[1].Version = "new"
	if siteFilesInput("/d/", sitepath.Naming{}, entries).Digest == in.Digest {
		t.Error("the digest does not follow the files")
	}
}

func TestATimeIsToldFromAUserName(t *testing.T) {
	for word, want := range map[string]string{
		"https://a.example@2024-03-01=f":                 "https://a.example@2024-03-01=f",
		"https://a.example:81/@2024-03-01T06:00+01:00=f": "https://a.example:81@2024-03-01T05:00:00Z=f",
		"https://a.example@20240301120000=f@1=x":         "https://a.example@2024-03-01T12:00:00Z=f@1=x",
		"https://me:secret@a.example=f":                  "https://a.example=f",
		"https://me:secret@a.example@2024-03-01=f":       "https://a.example@2024-03-01=f",
		"https://me@10.0.0.1:81=f":                       "https://10.0.0.1:81=f",
	} {
		if f, ok := cutOriginFile(word); !ok || f.redacted() != want {
			t.Errorf("%s: got %s, %v", word, f.redacted(), ok)
		}
	}
}

func TestAnOriginWithAPathIsToldFromAWebAddress(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "rules", "")
	for word, want := range map[string]bool{
		"https://a.example/blog=robots.txt":                  true,
		"https://a.example/blog/=saved/missing":              true,
		"https://a.example/blog@2024-03-01=robots.txt":       true,
		"https://a.example/blog=git:robots.txt":              true,
		"https://a.example/blog=https://b.example/saved.txt": true,
		"https://a.example/?lang=en=rules":                   true,
		"https://a.example/crawl=CC-MAIN/part-0.gz.parquet":  false,
		"https://a.example/blog=missing.txt.gz":              true,
		"https://a.example/day=1/a.warc.gz?sig=rules":        false,
		"https://a.example/get?id=7":                         false,
		"s3://bucket/crawl=x":                                false,
	} {
		if got := seemsOriginFile(word); got != want {
			t.Errorf("%s: got %t", word, got)
		}
	}
}
