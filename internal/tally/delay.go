package tally

import (
	"cmp"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/report"
)

// Delays count how the sites' crawl delays were kept.
type Delays struct {
	// Sites counts those that ask for a delay. Checked counts those among them with a page that has
	// a time, and Unchecked those with a page that has none.
	Sites     int64
	Checked   int64
	Unchecked int64

	Breaches      int64
	BreachedSites int64
	Breached      Ranking[BreachedDelay]
}

// A BreachedDelay is an origin that was crawled faster than it asked of one agent.
type BreachedDelay struct {
	Origin   string
	Agent    string
	Breaches int64
	Captures int64
	Delay    report.Optional[float64] // in seconds
	Times    TimeSpan
}

// Compare ranks first the sites with most breaches.
func (a BreachedDelay) Compare(b BreachedDelay) int {
	return cmp.Or(cmp.Compare(b.Breaches, a.Breaches), cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Agent, b.Agent))
}

// An originDelay is what is known of the crawl delay of the current origin.
type originDelay struct {
	isAsked              bool
	hasTimed, hasUntimed bool
	tooSoon              map[string]TimeSpan // by agent
}

func (o *originDelay) notePage(url *report.URL, c Circumstances) {
	if url.FetchTime.IsZero() {
		o.hasUntimed = true
		return
	}
	o.hasTimed = true
	if !c.CameTooSoon {
		return
	}
	if o.tooSoon == nil {
		o.tooSoon = map[string]TimeSpan{}
	}
	agent := url.Agent
	if c.Client == analyze.OtherCrawlers && agent == url.Crawler {
		agent = string(c.Client)
	}
	times := o.tooSoon[agent]
	times.add(url.FetchTime)
	o.tooSoon[agent] = times
}

// addSite counts the row of an agent for which captures got their verdicts.
func (d *Delays) addSite(site *report.Site, o *originDelay) {
	breaches := site.CrawlDelayBreaches.Value
	if site.CrawlDelay.Value > 0 || breaches > 0 {
		o.isAsked = true
	}
	if breaches > 0 {
		d.Breaches += breaches
		d.Breached.Add(BreachedDelay{
			Origin: site.Origin, Agent: site.Agent, Breaches: breaches, Captures: site.Captures,
			Delay: site.CrawlDelay, Times: o.tooSoon[site.Agent],
		})
	}
}

func (d *Delays) addOrigin(o *originDelay) {
	if !o.isAsked {
		return
	}
	d.Sites++
	if o.hasTimed {
		d.Checked++
	}
	if o.hasUntimed {
		d.Unchecked++
	}
	if len(o.tooSoon) > 0 {
		d.BreachedSites++
	}
}

func (d *Delays) merge(other *Delays) {
	d.Sites += other.Sites
	d.Checked += other.Checked
	d.Unchecked += other.Unchecked
	d.Breaches += other.Breaches
	d.BreachedSites += other.BreachedSites
	d.Breached.Merge(other.Breached)
}
