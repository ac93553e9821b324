package main

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

// Each site reserves its pages from training, and answers otherwise some time later.
func TestWhatWithdrawsAReservation(t *testing.T) {
	const (
		tdmRep, robotsTxt, page = "/.well-known/tdmrep.json", "/robots.txt", "/a"
		day                     = 24 * time.Hour
	)
	tagged := func(rule string) string { return `<html><head><meta name="robots" content="` + rule + `">` }
	reserving := map[string]string{
		tdmRep:    `[{"location": "/", "tdm-reservation": 1}]`,
		robotsTxt: "Content-Signal: ai-train=no", page: tagged("noai"),
	}
	start := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	var records [][]byte
	add := func(url string, at time.Time, status int, body string) {
		records = append(records, warctest.Response(url, at, status, body, "Content-Type: text/html"))
	}
	corpus, removed := "url\n", map[string][]string{}
	for name, c := range map[string]struct {
		path      string
		after     time.Duration
		status    int
		body      string
		withdraws bool
	}{
		"file-refused":   {tdmRep, day, 403, "", false},
		"file-throttled": {tdmRep, day, 429, "", false},
		"file-challenge": {tdmRep, day, 200, "<html>Wait</html>", false},
		"file-gone":      {tdmRep, day, 404, "", true},
		"file-emptied":   {tdmRep, day, 200, "[]", true},
		"page-challenge": {page, day, 403, tagged("noindex"), false},
		"page-grants":    {page, day, 200, tagged("ai-training:allow"), true},
		"rules-replaced": {robotsTxt, day, 200, "User-agent: *\nAllow: /", true},
		"rules-tied":     {robotsTxt, 0, 200, "User-agent: *\nAllow: /", false},
	} {
		origin := "https://" + name + ".example"
		add(origin+c.path, start, 200, reserving[c.path])
		add(origin+c.path, start.Add(c.after), c.status, c.body)
		corpus += origin + page + "\n"
		if removed["ever"] = append(removed["ever"], origin+page); !c.withdraws {
			removed["last-good"] = append(removed["last-good"], origin+page)
		}
	}
	folder := t.TempDir()
	archive, study := writeInput(t, folder, "crawl.warc.gz", warctest.Gzip(records...)), filepath.Join(folder, "study")
	wantRunExit(t, 0, []string{"run", archive}, "-o", study)
	rows := writeInput(t, folder, "corpus.csv", []byte(corpus))
	filter := []string{"filter", rows, "--agent=GPTBot", "--max-unknown=100%"}
	for at, want := range removed {
		slices.Sort(want)
		for _, source := range []string{archive, study} {
			got := removedURLs(t, slices.Concat(filter, []string{"--at", at, "--robots", source}))
			if got := slices.Sorted(maps.Keys(got)); !slices.Equal(got, want) {
				t.Errorf("--at %s by %s removes %q, want %q", at, filepath.Base(source), got, want)
			}
		}
	}
}

func TestReservationsReachTheSitesOtherOrigins(t *testing.T) {
	const tdmRep, reserves = "/.well-known/tdmrep.json", `[{"location": "/", "tdm-reservation": 1}]`
	at := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	folder := t.TempDir()
	archive := writeInput(t, folder, "crawl.warc.gz", warctest.Gzip(
		warctest.Response("https://a.example"+tdmRep, at, 200, reserves),
		warctest.Response("https://b.example"+tdmRep, at.Add(time.Hour), 200, reserves),
		warctest.Response("https://www.b.example"+tdmRep, at, 200, `[{"location": "/", "tdm-reservation": 0}]`),
		warctest.Response("https://c.example"+tdmRep, at, 301, "", "Location: https://files.example/tdm.json"),
		warctest.Response("https://files.example/tdm.json", at, 200, reserves),
		warctest.Response("https://d.example/robots.txt", at, 200, "User-agent: GPTBot\nDisallow: /"),
	))
	study := filepath.Join(folder, "study")
	wantRunExit(t, 0, []string{"run", archive}, "-o", study)
	removed := []string{
		"http://a.example/1", "http://b.example/1", "http://www.c.example/1", "https://a.example./1",
		"https://www.a.example/1", "https://www.d.example./1",
	}
	kept := []string{"https://www.b.example/1", "http://www.b.example/1", "https://sub.a.example/1"}
	rows := writeInput(t, folder, "corpus.csv", []byte("url\n"+strings.Join(slices.Concat(removed, kept), "\n")))
	for _, source := range []string{archive, study} {
		filter := []string{"filter", rows, "--agent=GPTBot", "--max-unknown=100%", "--robots", source}
		if got := slices.Sorted(maps.Keys(removedURLs(t, filter))); !slices.Equal(got, removed) {
			t.Errorf("%s removes %q, want %q", filepath.Base(source), got, removed)
		}
		if got := removedURLs(t, append(filter, "--match=origin")); len(got) > 0 {
			t.Errorf("%s removes %v under --match origin", filepath.Base(source), got)
		}
	}
}
