package report

import (
	"slices"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
)

func TestLocalNamesHideTheFoldersAboveTheInputs(t *testing.T) {
	m := Manifest{Inputs: []Input{
		{Name: "/home/ann/case/logs/a.log"}, {Name: "/home/ann/case/logs2/b.log"}, {Name: "/home/ann/case/robots.txt"},
		{Name: "../ann/x/c.log"}, {Name: "s3://bucket/crawl/d.warc"},
	}}
	names := m.LocalNames()
	got := names.Options(Options{
		Agent: []string{"GPTBot,@search", "*", "@/home/ann/bots.txt", "CCBot,@/home/ann/bots.txt"},
		Robots: []string{
			"https://a.example@2024-01-01T00:00:00Z=/home/ann/case/robots.txt",
			"https://a.example/=git:/home/ann/robots.txt",
			"/home/ann/case/year=2024/copies", "https://data.example/x?a=/b/c", "/home/ann/case/",
		},
		Addresses: []string{"GPTBot=/home/ann/g.json", "GPTBot=https://openai.com/gptbot.json"},
	})
	shown := slices.Concat(got.Agent, got.Robots, got.Addresses,
		[]string{names.In("open /home/ann/case/logs/a.log: denied")})
	for _, in := range m.Inputs {
		shown = append(shown, names.Of(in.Name))
	}
	want := []string{
		"GPTBot,@search", "*", "@bots.txt", "CCBot,@bots.txt",
		"https://a.example@2024-01-01T00:00:00Z=robots.txt", "https://a.example/=git:robots.txt",
		"year=2024/copies", "https://data.example/x?a=/b/c", "case",
		"GPTBot=g.json", "GPTBot=https://openai.com/gptbot.json", "open logs/a.log: denied",
		"logs/a.log", "logs2/b.log", "robots.txt", "c.log", "s3://bucket/crawl/d.warc",
	}
	if !slices.Equal(shown, want) {
		t.Errorf("got\n%q, want\n%q", shown, want)
	}
}

func TestRowsOfOlderFoldersGetTodaysFindingsAndKeepTheirVerdicts(t *testing.T) {
	for _, test := range []struct {
		crawler, method, want string
		isPrivate             bool
	}{
		{"HastyBot", "GET", "breach", false}, {"GPTBot", "GET", "unverified", false},
		{"curl", "GET", "unidentified", true}, {"HastyBot", "POST", "what_if", true}, {"kube-probe", "GET",
			"what_if", true},
	} {
		row := URL{
			RecordType: "listed", Verdict: "disallowed", Agent: test.crawler, FetchTime: time.Unix(1e9, 0),
			RobotsAgeSeconds: Some[int64](5), ClientIP: "192.0.2.1", Method: test.method,
		}
		row.SetClient(analyze.Client(test.crawler))
		row.SetFinding(&Options{At: "fetch"})
		if row.Finding != test.want || row.IsPrivate() != test.isPrivate || new(row.ForJudging()).IsNotCrawling() {
			t.Errorf("%+v: got %+v", test, row)
		}
	}
}
