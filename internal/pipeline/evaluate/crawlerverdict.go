package evaluate

import (
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/report"
)

// maxParsers bounds the timelines of one origin. Some parsers differ with every User-Agent.
const maxParsers = 64

// A parserJudge judges disallowed captures again, as the crawler's own software would have.
// That tells a crawler that disregarded a rule from one whose parser could not read it.
type parserJudge struct {
	timelines map[crawlers.Parser]*analyze.Timeline // of the current origin
}

// fill sets crawler_dialect and crawler_verdict, if the capture was judged for its own client
// and that client's parser is known.
func (p *parserJudge) fill(row *report.URL, o *origin, c *capture) {
	from := c.from
	if !strings.EqualFold(from.Client.Agent(), row.Agent) {
		return
	}
	const secondsPerDay = 24 * 60 * 60
	if day := c.Time.Unix() / secondsPerDay; from.parser == nil || from.parser.day != day {
		parser, isKnown := crawlers.ParserOf(from.UserAgent, from.Software, c.Time)
		from.parser = &sendersParser{parser, isKnown, day}
	}
	if from.parser.isKnown {
		row.CrawlerDialect = from.parser.Dialect.String()
		row.CrawlerVerdict = p.timeline(o, from.parser.Parser).JudgeCapture(&c.judged, row.Agent).Verdict.String()
	}
}

func (p *parserJudge) timeline(o *origin, parser crawlers.Parser) *analyze.Timeline {
	if timeline := p.timelines[parser]; timeline != nil {
		return timeline
	}
	if p.timelines == nil || len(p.timelines) == maxParsers {
		p.timelines = map[crawlers.Parser]*analyze.Timeline{}
	}
	fetches := slices.Clone(o.Fetches)
	for i := range fetches {
		if version := bodies.VersionOf(fetches[i].Rules); version != nil {
			fetches[i].Rules = version.ReadBy(parser)
		}
	}
	options := o.options
	options.Dialect = parser.Dialect
	p.timelines[parser] = analyze.NewTimeline(fetches, options)
	return p.timelines[parser]
}
