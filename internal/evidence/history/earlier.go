package history

import (
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
)

// JudgeAsBefore judges as the releases did that wrote bundles of format 1. It tells a verdict that was stored by one
// of those from one that was altered. They took a date alone for its midnight, let the first undated copy override
// every fetch, took any body but HTML for a good one, and knew fewer families of crawlers.
func (h *History) JudgeAsBefore(c analyze.Capture, agent string) analyze.Judgement {
	if h.before == nil {
		fetches := h.fetches()
		for i := range fetches {
			h.makeAsBefore(&fetches[i])
		}
		h.before = analyze.NewTimeline(fetches, h.options)
	}
	c.TimePrecision = min(c.TimePrecision, time.Second)
	return h.before.JudgeCapture(&c, agent)
}

func (h *History) makeAsBefore(f *analyze.Fetch) {
	f.TimePrecision, f.AnyScheme = min(f.TimePrecision, time.Second), false
	if f.Kind == analyze.FetchSnapshot && f.Time.IsZero() {
		f.Kind = "" // Only a snapshot gives way to dated fetches.
	}
	if version := bodies.VersionOf(f.Rules); version != nil {
		f.Rules = rulesAsBefore{version, h.options.Dialect}
	}
}

type rulesAsBefore struct {
	version *bodies.Version
	dialect robots.Dialect
}

func (r rulesAsBefore) IsRobotsTxt() bool {
	return !r.version.File().IsHTMLPage() || len(r.version.NamedAgents()) > 0
}

// Agent knows no family in rfc9309, and of Google's only that of Googlebot.
func (r rulesAsBefore) Agent(token string) *robots.Group {
	name, file := strings.ToLower(token), r.version.File()
	isOfGoogle := strings.HasPrefix(name, "google")
	isNew := r.dialect == robots.RFC9309 && (isOfGoogle || strings.HasPrefix(name, "yandex")) ||
		isOfGoogle && !strings.HasPrefix(name, "googlebot")
	if isNew && file.OwnGroup(name) == nil {
		token = "*"
	}
	return file.Agent(token)
}
