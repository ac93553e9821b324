package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
)

func TestEveryCorpusHasAJobAndEveryJobACorpus(t *testing.T) {
	var used []string
	for _, j := range jobsOf(rows) {
		if j.corpora() == nil {
			t.Errorf("%s reads no corpus", j.name)
		}
		used = append(used, j.corpora()...)
	}
	for name := range corpora {
		if !slices.Contains(used, name) {
			t.Errorf("no job reads %s", name)
		}
	}
}

func TestTheAgentsRowHasTwenty(t *testing.T) {
	args := rows[slices.Index(rowNames(), "agents")].job.args
	if agents, _, err := crawlers.Expand([]string{"CCBot", args[len(args)-1]}); len(agents) != 20 {
		t.Errorf("%d agents (%v)", len(agents), err)
	}
}

func TestSelectRows(t *testing.T) {
	if selected, err := selectRows("skim, pages", false); err != nil || len(jobsOf(selected)) != 3 {
		t.Errorf("got %v, %v; want two jobs and the baseline that they share", selected, err)
	}
	for _, only := range []string{"nothing", "real", "study", "filter-one"} {
		if _, err := selectRows(only, false); err == nil {
			t.Errorf("-only %s was accepted", only)
		}
	}
}

func TestACopyHasItsOwnHostsAndBody(t *testing.T) {
	const header = "WARC/1.0\r\nWARC-Type: response\r\nContent-Length: 1\r\nWARC-Payload-Digest: old\r\n" +
		"WARC-Target-URI: http://a.example/robots.txt\r\n\r\n"
	moved := warcRecord{header, "HTTP/1.1 301 Moved\r\nlocation: https://www.a.example/robots.txt\r\n\r\n"}.copyOf(7)
	if got := field(moved.block, "Location"); got != "https://www.c7-a.example/robots.txt" {
		t.Errorf("it redirects to %s", got)
	}
	const rules = "User-agent: *\nDisallow: /wp-admin/"
	file := warcRecord{header, "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n" + rules}.copyOf(7)
	_, body := cutHeader(file.block)
	if body == rules || field(file.header, "WARC-Payload-Digest") != warcDigest(body) ||
		field(file.header, "Content-Length") != strconv.Itoa(len(file.block)) ||
		field(file.block, "Content-Length") != strconv.Itoa(len(body)) {
		t.Errorf("got %q", file)
	}
	if row := file.fetchRow(); row[0] != "http://c7-a.example/robots.txt" || row[4] != "disallowed" {
		t.Errorf("got the row %q", row)
	}
}

func TestTargets(t *testing.T) {
	base := result{cpu: 2 * time.Second, clock: 2 * time.Second}
	got := result{cpu: 3 * time.Second, clock: time.Second, peakMiB: 100}
	for _, c := range []struct {
		row  row
		got  result
		want string
	}{
		{row{maxRatio: 1.5}, got, "100|||1.50|≤ 1.5×|"},
		{row{maxRatio: 1.25}, got, "100|||1.50||**≤ 1.25×**"},
		{row{minSpeedUp: 1.6}, got, "100|||2.00|≥ 1.6× faster|"},
		{row{minSpeedUp: 1.6}, base, "|||1.00||**≥ 1.6× faster**"},
		{row{maxRatio: 2, maxMiB: 99}, got, "100|||1.50|≤ 2×|**≤ 99 MiB**"},
		{row{maxMiB: 99}, base, "|||1.00||"},
		{row{maxOfEarlier: 0.75}, got, "100|0.75||1.50|≤ 0.75 of `e8f0dfd`|"},
		{row{maxOfEarlier: 0.7}, got, "100|0.75||1.50||**≤ 0.7 of `e8f0dfd`**"},
		{row{maxRatio: 2}, result{err: errors.New("wrong")}, "|||||**failed**"},
	} {
		c.row.job, c.row.baseline = command("run"), &job{}
		selected := []row{c.row}
		addEarlierJobs(selected)
		results := map[*job]result{c.row.job: c.got, c.row.baseline: base, selected[0].earlierJob: {cpu: 4 * time.Second}}
		if cells := strings.Join(selected[0].cells(results)[3:], "|"); cells != c.want {
			t.Errorf("got %s, want %s", cells, c.want)
		}
	}
}

func TestEveryRedirectOfTheStudyGetsItsTarget(t *testing.T) {
	fetch := func(id, url, response string) []warcRecord {
		header := "WARC/1.0\r\nWARC-Date: " + id + "\r\nWARC-Target-URI: " + url + "\r\nWARC-Type: "
		return []warcRecord{
			{header + "request\r\n\r\n", "GET /robots.txt HTTP/1.1\r\nHost: a\r\n\r\n"},
			{header + "response\r\n\r\n", "HTTP/1.1 " + response + "\r\n\r\n"},
		}
	}
	records := slices.Concat(
		fetch("1", "http://a.example/robots.txt", "301 Moved\r\nLocation: /home"),
		fetch("2", "http://b.example/robots.txt", "301 Moved\r\nLocation: http://c.example/robots.txt"),
		fetch("3", "http://c.example/robots.txt", "200 OK"))
	want := fetch("1", "http://a.example/home", "200 OK")
	want[0].block = "GET /home HTTP/1.1\r\nHost: a.example\r\n\r\n"
	if got := redirectTargets(records); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCheckVerdictsSeesWrongMissingAndExtraRows(t *testing.T) {
	sharedtest.Program(t, "duckdb")
	b := bench{dir: t.TempDir()}
	const truth = "url,ccbot,gptbot\na,allowed,disallowed\n"
	if err := errors.Join(os.MkdirAll(filepath.Join(b.dir, outDir, "urls"), 0o755),
		os.WriteFile(filepath.Join(b.dir, "truth.csv"), []byte(truth), 0o644)); err != nil {
		t.Fatal(err)
	}
	const right, exempt = "('a', 'allowed', 'rule', ['GPTBot'])", "('r', 'allowed', 'exempt', [''])"
	for values, want := range map[string]bool{
		right + "," + exempt:                    true,
		exempt:                                  false,
		right + "," + right:                     false,
		"('a', 'unknown', 'stale', ['GPTBot'])": false,
		"('a', 'allowed', 'rule', [''])":        false,
	} {
		query := "COPY (FROM (VALUES " + values + ") t(url, verdict, reason, disallowed_agents)) " +
			"TO 'out/urls/a.parquet'"
		if _, err := output(b.command("duckdb", "-c", query)); err != nil {
			t.Fatal(err)
		}
		if err := b.checkVerdicts(&job{truth: "truth.csv", gptbot: true}); (err == nil) != want {
			t.Errorf("%s: got %v", values, err)
		}
	}
}
