package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/report"
)

// A loggedRequest is a line of truth.jsonl, which has the verdict of RFC 9309 on each request that nginx got.
type loggedRequest struct {
	URL       string
	UserAgent string `json:"user_agent"`
	Truth     string
}

func TestRealNginxLogsAgreeWithTheTruth(t *testing.T) {
	text, err := os.ReadFile(sharedtest.Path(t, "crawls/nginx/truth.jsonl"))
	stopOn(t, err)
	truths := map[[2]string][]string{} // by URL and User-Agent
	for line := range bytes.Lines(text) {
		var r loggedRequest
		stopOn(t, json.Unmarshal(line, &r))
		truths[[2]string{r.URL, r.UserAgent}] = append(truths[[2]string{r.URL, r.UserAgent}], r.Truth)
	}
	files, err := filepath.Glob(filepath.Join(sharedtest.Path(t, "crawls/robots"), "184*"))
	stopOn(t, err)
	common := []string{"run", "-o", caseOutput}
	for _, file := range files {
		common = append(common, "--robots", fmt.Sprintf("http://127.0.0.1:%s=%s", filepath.Base(file)[:5], file))
	}
	for name, test := range map[string]struct {
		flags []string
		rows  int
	}{
		"access-18401.log": {[]string{"--origin", "http://127.0.0.1:18401"}, 24},
		"vhost.log":        {[]string{"--scheme", "http"}, 138},
		"json.log":         {nil, 138},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			args := slices.Concat(common, test.flags, []string{sharedtest.Path(t, "crawls/nginx/"+name)})
			runCaseCommand(t, dir, args, []int{0})
			if rows := wantTruths(t, filepath.Join(dir, caseOutput), truths); rows != test.rows {
				t.Errorf("got %d rows, want %d", rows, test.rows)
			}
		})
	}
}

// wantTruths checks the verdicts of an audit, and returns how many rows it has. It leaves out people, and the site on
// port 18408, whose rules changed during the crawl.
func wantTruths(t *testing.T, out string, truths map[[2]string][]string) (rows int) {
	t.Helper()
	folder, err := report.OpenFolder(os.DirFS(out), out)
	stopOn(t, err)
	for row, err := range report.URLs.Rows(folder) {
		stopOn(t, err)
		rows++
		cells := cellsByColumn(t, report.URLs, row)
		url, verdict := fmt.Sprint(cells["url"]), fmt.Sprint(cells["verdict"])
		agent, _ := cells["user_agent"].(string)
		want := truths[[2]string{url, agent}]
		isClear := slices.Contains(want, "allowed") || slices.Contains(want, "disallowed")
		switch {
		case want == nil:
			t.Errorf("%q made no request for %s", agent, url)
		case strings.Contains(url, ":18408/"), cells["reason"] == "not_a_crawler":
		case isClear && !slices.Contains(want, verdict):
			t.Errorf("%s by %q is %s (%v), want %s", url, agent, verdict, cells["reason"], want)
		}
	}
	return rows
}

// The scan has numbers for only some User-Agents, and passes the others on as text.
func TestEachLineKeepsItsUserAgentAmongVeryMany(t *testing.T) {
	const distinct = 34_000
	userAgentOf := func(line int) string {
		n := line % distinct
		return fmt.Sprintf("Bot%c/%d%s", 'a'+n%26, n, strings.Repeat("x", n%1000/999*300))
	}
	var log strings.Builder
	for line := range distinct + 2000 {
		fmt.Fprintf(&log, "192.0.2.1 - - [01/Mar/2025:10:00:00 +0000] \"GET /%d HTTP/1.1\" 200 1 \"-\" %q\n",
			line, userAgentOf(line))
	}
	folder := t.TempDir()
	out := filepath.Join(folder, "out")
	wantRunExit(t, 0, "run", writeInput(t, folder, "access.log", []byte(log.String())), "--origin", aSite, "-o", out)
	rows := tableRows(t, out, report.URLs)
	if len(rows) != distinct+2000 {
		t.Fatalf("there are %d rows", len(rows))
	}
	for line, row := range rows {
		if want := userAgentOf(line); row.UserAgent != want || row.Crawler != want[:4] || row.Agent != want[:4] {
			t.Fatalf("line %d has %q of %s, judged for %s; want %q", line, row.UserAgent, row.Crawler, row.Agent, want)
		}
	}
}
