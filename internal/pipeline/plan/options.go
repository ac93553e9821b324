package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// The values of --unknown and --unreachable.
const (
	Keep = "keep"
	Drop = "drop"
)

// normalize checks the options, and gives each its one spelling, so that "1d" and "24h" make the same plan.
func (c *Command) normalize(o report.Options) (report.Options, error) {
	judging, err := JudgingOf(o)
	if err != nil {
		return o, err
	}
	// Only Google's dialects tell a given max-age from the default: it makes them ignore Cache-Control.
	isGoogle := strings.HasPrefix(judging.Dialect.String(), robots.Google.String())
	o.MaxAgeGiven = isGoogle && o.MaxAge != "" && judging.MaxAge == 0
	o.Dialect = judging.Dialect.String()
	if o.MaxAge != "" || !c.Needs.BySite {
		o.MaxAge = formatDuration(cmp.Or(judging.MaxAge, analyze.DefaultMaxAge(judging.Dialect)))
	}
	o.At = cmp.Or(o.At, report.AtFetch)
	if !judging.At.IsZero() {
		o.At = judging.At.Format(time.RFC3339)
	}
	o.Format = cmp.Or(o.Format, string(report.Parquet))
	o.Agent = append([]string{}, o.Agent...) // The manifest has [] for no agents, and never null.
	if o.Limit < 0 {
		return o, usage.Errorf("--limit is %d; give a number of files, or 0 for all", o.Limit)
	}
	if o.Origin != "" {
		site, ok := weburl.Parse(o.Origin)
		if !ok || site.Path != "/" {
			return o, usage.Errorf("--origin %q is not a scheme and a host; "+
				"write it like https://example.com", o.Origin)
		}
		o.Origin = site.Origin.String()
	}
	err = cmp.Or(
		normalizeMatch(&o),
		normalizeColumns(&o),
		OneOf("--decimal-mark", cmp.Or(o.DecimalMark, "point"), "point", "comma"),
		OneOf("--scheme", cmp.Or(o.Scheme, "https"), "http", "https"),
		OneOf("--quoting", cmp.Or(o.Quoting, tablefile.QuotingNone), tablefile.QuotingStandard, tablefile.QuotingNone),
		checkLogFormat(o.LogFormat),
		OneOf("--format", o.Format, string(report.Parquet), string(report.Arrow)),
		OneOf("--date-order", cmp.Or(o.DateOrder, "dmy"), "dmy", "mdy"))
	if err == nil && c.CheckOptions != nil {
		err = c.CheckOptions(&o)
	}
	return o, err
}

// redactOptions returns the options without the credentials in their addresses.
func redactOptions(o report.Options) report.Options {
	o.Base, o.Sites = store.Redact(o.Base), store.Redact(o.Sites)
	redactAddresses(&o)
	o.Robots = append([]string{}, o.Robots...)
	for i, source := range o.Robots {
		if supplied, ok := cutOriginFile(source); ok {
			o.Robots[i] = supplied.redacted()
		} else {
			o.Robots[i] = store.Redact(source)
		}
	}
	return o
}

// OneOf returns a usage error unless the flag's value is one of the choices.
func OneOf(flag, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	last := len(choices) - 1
	return usage.Errorf("%s %q is not known; use %s or %s",
		flag, value, strings.Join(choices[:last], ", "), choices[last])
}

// JudgingOf returns how the options say to judge.
func JudgingOf(o report.Options) (analyze.Options, error) {
	dialect, err := robots.ParseDialect(cmp.Or(o.Dialect, robots.RFC9309.String()))
	if err != nil {
		return analyze.Options{}, usage.Wrap(err)
	}
	judging := analyze.Options{Dialect: dialect, JudgePeople: len(o.Agent) > 0}
	if o.MaxAge != "" {
		maxAge := parseDuration(o.MaxAge)
		if maxAge < time.Second {
			return judging, usage.Errorf(
				"--max-age %q is not a duration of a second or more; write it like 90m, 24h or 7d", o.MaxAge)
		}
		if maxAge != analyze.DefaultMaxAge(dialect) || o.MaxAgeGiven {
			judging.MaxAge = maxAge
		}
	}
	switch o.At {
	case "", report.AtFetch:
	case report.AtLatest:
		judging.Latest = true
	case report.AtLastGood:
		judging.LastGood = true
	case report.AtEver:
		judging.Ever = true
	default:
		judging.At = ParseTime(o.At)
		if judging.At.IsZero() {
			return judging, usage.Errorf("--at %q is not known; use fetch, latest, last-good, ever, "+
				"or a time like 2025-03-14 or 2025-03-14T06:00:00Z", o.At)
		}
	}
	return judging, nil
}

// Judging returns how the plan says to judge. Its options were checked when it was made.
func (p *Plan) Judging() analyze.Options {
	judging, _ := JudgingOf(p.Options)
	return judging
}

// MaxAge returns how long a crawler may keep a copy of robots.txt.
func (p *Plan) MaxAge() time.Duration {
	judging := p.Judging()
	if p.GroupsBySite() {
		judging.MaxAge = 0 // A trend's --max-age is not about crawlers, and must not change how redirects are followed.
	}
	return cmp.Or(judging.MaxAge, analyze.DefaultMaxAge(judging.Dialect))
}

// Audits reports whether --crawler leaves the client's captures in the audit.
func (p *Plan) Audits(client analyze.Client) bool {
	isClient := func(name string) bool { return strings.EqualFold(name, client.Crawler()) }
	return len(p.Crawlers) == 0 || slices.ContainsFunc(p.Crawlers, isClient)
}

// parseDuration reads what package time does, and a leading number of days. It returns 0 on failure.
func parseDuration(text string) time.Duration {
	var days time.Duration
	if number, rest, ok := strings.Cut(text, "d"); ok {
		count, err := strconv.ParseFloat(number, 64)
		if err != nil || !(count >= 0 && count <= 100_000) {
			return 0
		}
		days, text = time.Duration(count*float64(24*time.Hour)), cmp.Or(rest, "0s")
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0
	}
	return (days + duration).Truncate(time.Second)
}

// formatDuration writes "24h" where package time writes "24h0m0s".
func formatDuration(d time.Duration) string {
	text := d.String()
	if d%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}
	if d%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// ParseTime reads the time of an option. It returns the zero time on failure.
func ParseTime(text string) time.Time {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day // A bound such as 1900-01-01 or 9999-12-31 is no time that a capture could have.
	}
	t, _ := timetext.Parse(text, 0) // With an error, the time is null.
	return t.Instant()
}

// ReaderOptions returns how the plan says to read the input of that name.
func (p *Plan) ReaderOptions(name string, limits compression.Limits) ingest.Options {
	o, everyRow := &p.Options, p.Needs.EveryRow
	return ingest.Options{
		Name: name, Skim: o.Skim, URLColumn: o.URLColumn, TimeColumn: o.TimeColumn, DateOrder: o.DateOrder,
		Columns: o.Columns, Quoting: o.Quoting, LogFormat: o.LogFormat,
		Origin: o.Origin, Scheme: o.Scheme, MaxWindow: limits.MaxWindow, Reserve: limits.Reserve,
		MoreURLColumns: o.MoreURLColumns,
		EveryRow:       everyRow, URLsOnly: everyRow && o.At != report.AtFetch, // Clients matter only to --at fetch.
	}
}
