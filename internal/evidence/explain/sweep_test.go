package explain

import (
	"flag"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/testkit/sharedtest"
	"github.com/robotsaudit/robotsaudit/report"
)

// sweep explains at most about that many of an audit's URLs, holds each explanation to
// its row, and counts the records that were not confirmed, by why.
func sweep(t *testing.T, out string, most int) (unconfirmed map[string]int) {
	byURL := map[string][]*report.URL{}
	rows := urlRows(out)
	for _, row := range rows {
		byURL[row.URL] = append(byURL[row.URL], row)
	}
	unconfirmed = map[string]int{}
	for i, row := range rows {
		same := byURL[row.URL]
		if row != same[0] || i%(len(rows)/most+1) != 0 {
			continue
		}
		e := ask(t, Request{Out: out, URL: row.URL})
		if len(e.Captures) != len(same) || e.Hypothetical {
			t.Fatalf("%s: %d captures, want %d", row.URL, len(e.Captures), len(same))
		}
		for n, c := range e.Captures {
			if fault := faultOf(e, &c, same[n]); fault != "" {
				t.Fatalf("%s:\n%s", fault, textOf(e))
			}
			for _, r := range c.Records {
				if r.Confirmation != confirm.Confirmed {
					unconfirmed[r.Detail]++
				}
			}
		}
	}
	return unconfirmed
}

func faultOf(e *Explanation, c *Capture, row *report.URL) string {
	var disallowed []string
	for _, a := range append([]AgentAnswer{{e.Agent, c.Answer}}, c.OtherAgents...) {
		if a.Verdict == "disallowed" {
			disallowed = append(disallowed, a.Agent)
		}
	}
	isDeciding := func(l history.Line) bool {
		_, pattern, _ := strings.Cut(row.Rule, ": ")
		return l.Deciding && l.Line == row.RuleLine && strings.Contains(l.Text, pattern)
	}
	switch {
	case c.Confirmation == confirm.Contradicted:
		return "a sound audit is contradicted"
	case c.Explanation == "" || strings.Contains(c.Explanation, "{") || !strings.Contains(textOf(e), strings.ToUpper(row.Verdict)):
		return "no plain words"
	case row.RobotsID != "" && c.Robots.RobotsID != row.RobotsID:
		return "another fetch is cited"
	case row.RuleLine != 0 && !slices.ContainsFunc(c.Robots.Group, isDeciding):
		return "the deciding line is not marked"
	case !slices.Equal(disallowed, row.DisallowedAgents):
		return "the agents' verdicts are not those of disallowed_agents"
	case row.Verdict == "unknown" && (c.NearestRobots == nil) != (row.NearestVerdict == "unknown"),
		c.NearestRobots != nil && c.NearestRobots.Verdict != row.NearestVerdict:
		return "the nearest fetch does not give nearest_verdict"
	case row.Reason == "rules_changed" && (c.ConflictingRobots == nil || c.ConflictingRobots.Verdict != "allowed"):
		return "the copy that allows is not shown"
	case row.AITraining != "" && len(c.Statements) == 0:
		return "ai_training has no statement"
	}
	return ""
}

var twoAgents = report.Options{Agent: []string{"*", "GPTBot"}, Signals: true}

func TestEveryTimelineIsExplainedAndConfirmed(t *testing.T) {
	t.Parallel()
	for _, options := range []report.Options{
		{}, {Dialect: "google", Format: "arrow"}, {Dialect: "draft-1996"}, {Dialect: "yandex-2013", At: "latest"},
	} {
		options.Agent = twoAgents.Agent
		out := run(t, options, testdata("timelines/a.warc.gz"), testdata("timelines/b.warc.gz"))
		if unconfirmed := sweep(t, out, 1000); len(unconfirmed) > 0 {
			t.Error(options.Dialect, unconfirmed)
		}
	}
}

func TestSampleIsWhollyConfirmed(t *testing.T) {
	t.Parallel()
	if unconfirmed := sweep(t, run(t, twoAgents, testdata("sample")), 100); len(unconfirmed) > 0 {
		t.Error(unconfirmed)
	}
}

func TestEveryQuirkIsConfirmed(t *testing.T) {
	t.Parallel()
	for _, path := range must(filepath.Glob(testdata("quirks/*.[wa]*"))) {
		for why := range sweep(t, run(t, twoAgents, path), 100) {
			t.Errorf("%s is not confirmed: %s", path, why)
		}
	}
}

var realURLs = flag.Int("real-urls", 150, "how many of the real archives' URLs to explain")

func TestNoRealArchiveIsContradicted(t *testing.T) {
	t.Parallel()
	folder := sharedtest.Path(t, "archives/real")
	archives := slices.Concat(must(filepath.Glob(folder+"/*.wa*")), must(filepath.Glob(folder+"/*.arc*")))
	for why := range sweep(t, run(t, twoAgents, archives...), *realURLs) {
		if !regexp.MustCompile(`cut short|not at hand|does not match its own`).MatchString(why) {
			t.Errorf("not confirmed: %s", why)
		}
	}
}
