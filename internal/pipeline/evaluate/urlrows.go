package evaluate

import (
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/report"
)

// capture writes the row of urls.
func (a *auditor) capture(s *site, c *record.Capture, marks []record.Mark) error {
	s.judge(c, marks)
	j, row := s.judgement(0), &a.url
	*row = report.URL{
		URL: c.URL, Origin: s.name, Host: s.origin.Host, FetchTime: c.Time, FetchStatus: c.Status, RecordType: string(c.Type),
		Agent: s.agents[0], Verdict: j.Verdict.String(), Reason: string(j.Reason), NearestVerdict: j.Nearest.String(),
		Rule: j.Rule, RuleLine: j.Line, DisallowedAgents: row.DisallowedAgents[:0], Place: c.Place(s.names),
	}
	if cited := s.cited(j); cited != nil {
		row.RobotsID = cited.id
		if !c.Time.IsZero() && !cited.time.IsZero() {
			row.RobotsAgeSeconds = report.Some(c.Time.Unix() - cited.time.Unix())
		}
	}
	for agent, token := range s.agents {
		if s.judgement(agent).Verdict == analyze.Disallowed {
			row.DisallowedAgents = append(row.DisallowedAgents, token)
		}
	}
	if body := inForce(j); body != nil {
		row.CleanURL = cleanURL(s, c, body)
	}
	if a.signals {
		row.AITraining = s.aiTraining(c, 0, c.Statements)
		if err := a.writePageStatements(s, c); err != nil {
			return err
		}
	}
	if j.Reason != analyze.ReasonExempt {
		a.count(s, c)
		a.countAITraining(row.AITraining)
	}
	a.tally.AddURL(row)
	return a.parts.urls.write(s.name, row)
}

// cleanURL returns the URL without the parameters that Clean-param names, or "" if it has none.
func cleanURL(s *site, c *record.Capture, body *parsed) string {
	path, changed := body.file.Clean(c.Path)
	if !changed {
		return ""
	}
	if asArchived, ok := strings.CutSuffix(c.URL, c.Path); ok {
		return asArchived + path
	}
	return s.name + path
}

func (a *auditor) countAITraining(answer string) {
	switch answer {
	case signals.Reserved:
		a.reserved++
	case signals.Granted:
		a.granted++
	}
}
