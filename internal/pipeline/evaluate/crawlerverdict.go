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

	// Telling the parser is costly, and captures mostly come from the sender of the one before.
	last      sender
	parser    crawlers.Parser
	hasParser bool
}

// A sender is all that a crawler's parser is told from.
type sender struct {
	userAgent, software string
	day                 int64
}

// fill sets crawler_dialect and crawler_verdict, if the capture was judged for its own client
// and that client's parser is known.
func (p *parserJudge) fill(row *report.URL, o *origin, c *capture) {
	if !strings.EqualFold(c.Client.Agent(), row.Agent) {
		return
	}
	const secondsPerDay = 24 * 60 * 60
	if from := (sender{c.UserAgent, c.Software, c.Time.Unix() / secondsPerDay}); from != p.last {
		p.last = from
		p.parser, p.hasParser = crawlers.ParserOf(c.UserAgent, c.Software, c.Time)
	}
	if p.hasParser {
		row.CrawlerDialect = p.parser.Dialect.String()
		row.CrawlerVerdict = p.timeline(o).JudgeCapture(&c.judged, row.Agent).Verdict.String()
	}
}

func (p *parserJudge) timeline(o *origin) *analyze.Timeline {
	if timeline := p.timelines[p.parser]; timeline != nil {
		return timeline
	}
	if p.timelines == nil || len(p.timelines) == maxParsers {
		p.timelines = map[crawlers.Parser]*analyze.Timeline{}
	}
	fetches := slices.Clone(o.Fetches)
	for i := range fetches {
		if version := bodies.VersionOf(fetches[i].Rules); version != nil {
			fetches[i].Rules = version.ReadBy(p.parser)
		}
	}
	options := o.options
	options.Dialect = p.parser.Dialect
	p.timelines[p.parser] = analyze.NewTimeline(fetches, options)
	return p.timelines[p.parser]
}
