package trend

import (
	"cmp"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/report"
)

// CheckOptions checks the options that only a trend has, and gives each its one spelling.
func CheckOptions(o *report.Options) error {
	o.At = ""
	o.Every = cmp.Or(o.Every, DefaultCalendar)
	if err := cmp.Or(plan.OneOf("--every", o.Every, Calendars()...), normalizeRange(o)); err != nil {
		return err
	}
	by, err := parseBy(o.By)
	switch {
	case err != nil:
		return err
	case len(o.Agent) == 0:
		return usage.Errorf("a trend needs --agent, such as GPTBot or @ai-training")
	case o.Sites == plan.SitesOfInputs:
		return usage.Errorf("--sites %s is for run; without --sites, a trend has every site of its sources", o.Sites)
	case o.Sites == "" && o.WeightColumn != "":
		return usage.Errorf("--weight-column names a column of --sites, which is not given")
	case o.Sites == "" && (by.ranks != nil || by.columns != nil):
		return usage.Errorf("a --by other than tld needs --sites")
	case calendar(o.Every) == sources && o.From+o.To+o.MaxAge != "":
		return usage.Errorf("--every source takes each source whole, so it has no use for --from, --to or --max-age")
	case o.From != "" && o.To != "":
		c := calendar(o.Every)
		return c.checkRange(c.periodOf(plan.ParseTime(o.From)), c.periodOf(plan.ParseTime(o.To)))
	}
	return nil
}

// normalizeRange makes dates of --from and --to.
func normalizeRange(o *report.Options) error {
	const advice = "write it like 2024, 2024-Q1, 2024-03 or 2024-03-14"
	if o.From != "" {
		first, _, ok := parseSpan(o.From)
		if !ok {
			return usage.Errorf("--from %q is not a date; %s", o.From, advice)
		}
		o.From = first.Format(time.DateOnly)
	}
	if o.To != "" {
		_, last, ok := parseSpan(o.To)
		if !ok {
			return usage.Errorf("--to %q is not a date; %s", o.To, advice)
		}
		o.To = last.Format(time.DateOnly)
	}
	if o.To != "" && o.From > o.To {
		return usage.Errorf("--from %s is after --to %s", o.From, o.To)
	}
	return nil
}

// settings are a plan's options, as the stages use them.
type settings struct {
	calendar calendar
	// from and to are the first and last period. They are always and never where the data is to decide.
	from, to   period
	maxAge     time.Duration // 0 if a fetch stands until the next
	dialect    robots.Dialect
	by         segmentations
	columns    agentColumns
	isWeighted bool
}

// settingsOf ignores errors, because the options were checked when the plan was made.
func settingsOf(p *plan.Plan) *settings {
	o := &p.Options
	s := &settings{
		calendar: calendar(o.Every), from: always, to: never, isWeighted: o.WeightColumn != "",
		dialect: p.Judging().Dialect, columns: newAgentColumns(p.Agents, p.AgentSets),
	}
	s.by, _ = parseBy(o.By)
	s.maxAge, _ = time.ParseDuration(o.MaxAge)
	if o.From != "" {
		s.from = s.calendar.periodOf(plan.ParseTime(o.From))
	}
	if o.To != "" {
		s.to = s.calendar.periodOf(plan.ParseTime(o.To))
	}
	return s
}
