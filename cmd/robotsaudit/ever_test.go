package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

const everSites = 60

// Under --at ever, more sources can only show more opt-outs.
func TestAddingASourceNeverKeepsARowThatARuleRemoved(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := randomSources{t, rand.New(rand.NewPCG(seed, 24))}
			corpus := "url\n"
			for site := range everSites {
				corpus += fmt.Sprintf("https://%[1]s/a\nhttps://%[1]s/b\nhttp://%[1]s/a\n", siteName(site))
			}
			words := []string{
				"filter", writeInput(s.T, t.TempDir(), "corpus.csv", []byte(corpus)), "--agent=GPTBot", "--at=ever",
				"--match=origin", "--unreachable=keep", "--max-unknown=100%",
			}
			makers := []func(isDated bool) string{s.archive, s.table, s.folder}
			removed := map[string]bool{}
			for _, choice := range s.Perm(2 * len(makers)) {
				words = append(words, "--robots", makers[choice/2](choice%2 == 0))
				now := removedURLs(t, words)
				for url := range maps.Keys(removed) {
					if !now[url] {
						t.Errorf("%s is kept once %s is added", url, words[len(words)-1])
					}
				}
				removed = now
			}
			if len(removed) < everSites || len(removed) == 3*everSites {
				t.Errorf("%d rows are removed, so the sources are too simple", len(removed))
			}
		})
	}
}

func removedURLs(t *testing.T, words []string) map[string]bool {
	out := t.TempDir()
	wantRunExit(t, 0, words, "-o", out)
	urls := map[string]bool{}
	for _, text := range readFolderFiles(t, filepath.Join(out, "removed")) {
		for _, line := range strings.Fields(string(text))[1:] {
			url, _, _ := strings.Cut(line, ",")
			urls[url] = true
		}
	}
	return urls
}

// randomSources makes sources in which sites block, relent, fail and answer nonsense.
type randomSources struct {
	*testing.T
	*rand.Rand
}

type randomAnswer struct {
	host   string
	at     time.Time
	status int
	body   string
}

func siteName(site int) string { return fmt.Sprintf("site%c%c.example", 'a'+site/26, 'a'+site%26) }

func (s randomSources) answers() (list []randomAnswer) {
	bodies := []string{
		"User-agent: GPTBot\nDisallow: /\n", "User-agent: *\nDisallow: /a\n", "User-agent: *\nDisallow: /b\n",
		"User-agent: *\nAllow: /\n", "# nothing\n", "Too Many Requests", "<html>Wait</html>",
		"User-agent: *\nContent-Signal: /b ai-train=no\n",
	}
	for range everSites {
		list = append(list, randomAnswer{
			host: siteName(s.IntN(everSites)), at: time.Date(2025, 1, 1+s.IntN(4), 0, 0, 0, 0, time.UTC),
			status: []int{200, 200, 200, 200, 200, 404, 403, 503}[s.IntN(8)], body: bodies[s.IntN(len(bodies))],
		})
	}
	return list
}

func (s randomSources) archive(bool) string {
	var records [][]byte
	for _, a := range s.answers() {
		records = append(records, warctest.Response("https://"+a.host+"/robots.txt", a.at, a.status, a.body))
	}
	return writeInput(s.T, s.TempDir(), "robots.warc.gz", warctest.Gzip(records...))
}

func (s randomSources) table(isDated bool) string {
	var lines []byte
	for _, a := range s.answers() {
		row := map[string]any{"domain": a.host, "status": a.status, "content": a.body}
		if isDated {
			row["date"] = a.at.Format(time.DateOnly)
		}
		line, err := json.Marshal(row)
		stopOn(s.T, err)
		lines = append(append(lines, line...), '\n')
	}
	return writeInput(s.T, s.TempDir(), "robots.jsonl", lines)
}

func (s randomSources) folder(isDated bool) string {
	folder := s.TempDir()
	for _, a := range s.answers() {
		name := a.host + ".txt"
		if isDated {
			name = a.host + a.at.Format("/20060102150405.txt")
		}
		writeInput(s.T, folder, name, []byte(a.body))
	}
	return folder
}
