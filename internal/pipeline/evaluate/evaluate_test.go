package evaluate

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/testkit/stagetest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

func at(micros int) time.Time { return time.Date(2025, 3, 14, 10, 0, 0, micros*1000, time.UTC) }

// A recorder is an output that describes what it is shown.
type recorder struct{ lines []string }

func (r *recorder) fetch(o *origin, f *record.Fetch, isNewVersion bool) error {
	r.lines = append(r.lines, fmt.Sprint("fetch ", o.name, " ", f.Status, " new=", isNewVersion))
	return nil
}

func (r *recorder) capture(o *origin, c *capture) error {
	line := c.URL
	for agent := range o.agents.tokens {
		line += " " + string(o.agents.judgement(agent).Reason)
	}
	r.lines = append(r.lines, line)
	return nil
}

func (r *recorder) end(o *origin) error {
	r.lines = append(r.lines, fmt.Sprint("end ", o.name, " classes ", o.agents.classOf))
	return nil
}

func (r *recorder) judging(options analyze.Options) analyze.Options { return options }

func walkArchive(t *testing.T, agents string, records ...[]byte) []string {
	job := stagetest.NewJob(t, bytes.Join(records, nil))
	job.Plan.Agents = strings.Fields(agents)
	stagetest.Check(t, scan.Run(t.Context(), job, []int{0}))
	stagetest.Check(t, resolve.Run(t.Context(), job))
	resolved, err := resolve.LoadResult(t.Context(), job)
	stagetest.Check(t, err)
	r := new(recorder)
	stagetest.Check(t, judgeRange(t.Context(), job, resolved, 0, LeastMemory, r, nil))
	return r.lines
}

func TestAgentsShareAClassOnlyIfEveryVersionTreatsThemAlike(t *testing.T) {
	got := walkArchive(t, "A B C",
		warctest.Response("https://a.example/x", at(3), 200, ""),
		warctest.Response("https://a.example/robots.txt", at(1), 200, "User-agent: *\nDisallow: /y"),
		warctest.Response("https://a.example/robots.txt", at(2), 200, "User-agent: B\nDisallow: /x"),
		warctest.Response("https://b.example/x", at(4), 200, ""))
	stagetest.CheckLines(t, got, []string{
		"fetch https://a.example 200 new=true",
		"fetch https://a.example 200 new=true",
		"https://a.example/robots.txt exempt exempt exempt",
		"https://a.example/robots.txt exempt exempt exempt",
		"https://a.example/x no_rule rules_changed no_rule",
		"end https://a.example classes [0 1 0]",
		"https://b.example/x no_robots no_robots no_robots",
		"end https://b.example classes [0 0 0]",
	})
}

// The record of the second hop sorts among the captures of the microsecond before it.
func TestHopsAMicrosecondApartAreBothExempt(t *testing.T) {
	got := walkArchive(t, "A",
		warctest.Response("https://a.example/robots.txt", at(0), 301, "", "Location: https://hub.example/1"),
		warctest.Response("https://hub.example/1", at(1), 301, "", "Location: /2"),
		warctest.Response("https://hub.example/2", at(2), 200, ""),
		warctest.Response("https://hub.example/3", at(2), 200, ""))
	stagetest.CheckLines(t, got[3:6], []string{
		"https://hub.example/1 exempt", "https://hub.example/2 exempt", "https://hub.example/3 no_robots",
	})
}
