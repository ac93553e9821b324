package evaluate

import (
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/report"
)

// fetch writes the rows of robots, bodies and groups.
func (a *auditor) fetch(s *site, f *record.Fetch, v *version, isNewVersion bool) error {
	row := &f.Row
	if v != nil {
		file := v.parsed().file
		row.Warnings, row.Sitemaps, row.HostDirective, row.CleanParams = file.Warnings(), file.Sitemaps(), file.Host(), file.CleanParams()
	}
	a.tally.AddFetch(row)
	if err := a.parts.robots.write(s.name, row); err != nil || !isNewVersion {
		return err
	}
	if !a.written[v.digest] {
		a.written[v.digest] = true
		if err := a.parts.bodies.write(s.name, &report.Body{SHA256: row.BodySHA256, Body: f.Body}); err != nil {
			return err
		}
	}
	return a.writeGroups(s, v)
}

func (a *auditor) writeGroups(s *site, v *version) error {
	file := v.parsed().file
	for _, agent := range file.Agents() {
		group := file.Agent(agent)
		allow, disallow := group.RuleCounts()
		row := report.Group{
			Origin: s.name, BodySHA256: v.sha256, Agent: agent, Policy: string(group.Policy()),
			AllowRules: int64(allow), DisallowRules: int64(disallow), CrawlDelay: crawlDelay(group),
		}
		if err := a.parts.groups.write(s.name, &row); err != nil {
			return err
		}
	}
	return nil
}

func crawlDelay(group *robots.Group) report.Optional[float64] {
	delay, ok := group.CrawlDelay()
	return report.Optional[float64]{Value: float64(delay) / float64(time.Second), Valid: ok}
}
