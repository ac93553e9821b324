package evaluate

import (
	"net/http"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// An origin is the one that is being evaluated, with all that is known of its robots.txt.
type origin struct {
	// These hold for the whole task.
	names    record.Names
	resolved *resolve.Result
	options  analyze.Options
	signals  bool
	loader   *Loader
	match    string
	siblings siblings
	senders  senders

	weburl.Origin
	name string // empty for the captures whose URL cannot be read

	History
	tdmFiles   bodies.TDMFiles
	tdmURLs    []string // in step with tdmFiles
	tdmRank    int      // of the origin that served them: its place among the siblings, or -1 for this one
	timeline   *analyze.Timeline
	agents     agentList
	duplicates duplicates
	// hasCaptures says that the captures stream has records of the origin, and
	// knowsClients that the client of one of its fetches or captures is known.
	hasCaptures, knowsClients bool
	// filesState says that a file of the origin or of a sibling makes a statement.
	filesState bool
}

// reset moves on to the origin with that key.
func (o *origin) reset(key []byte) {
	o.Origin, o.name = weburl.NamedOriginOfKey(key)
	o.Reset()
	o.knowsClients = false
	o.tdmFiles, o.tdmURLs = bodies.TDMFiles{}, nil
	o.agents.reset()
	o.duplicates.reset()
}

// startJudging is called once the origin's fetches have been loaded.
func (o *origin) startJudging() {
	o.timeline = analyze.NewTimeline(o.Fetches, o.options)
	o.useSiblings()
	o.filesState = (o.signals || o.hasCaptures) && (len(o.tdmURLs) > 0 || o.hasStatements() ||
		slices.ContainsFunc(o.siblings.loaded, func(sibling *siblingFetches) bool { return sibling.hasStatements() }))
}

// mayHaveStatements spares most captures a search for statements for each agent.
func (o *origin) mayHaveStatements(c *capture) bool {
	return o.filesState || c.Statements != nil || c.pageCopies != nil
}

// addTDMFile passes over captures that show neither a file nor its absence, so that a refusal or a challenge page
// withdraws no reservation. It keeps the origin's own captures or, failing those, its first sibling's.
func (o *origin) addTDMFile(e *record.Exchange) {
	isFile := e.HasBody && e.BodyFault == "" && signals.IsTDMRep(e.Body)
	isGone := e.Status == http.StatusNotFound || e.Status == http.StatusGone
	if e.Time.IsZero() || !isFile && !isGone {
		return
	}
	source, _ := weburl.Parse(e.URL)
	switch rank := slices.Index(o.Siblings(), source.Origin); {
	case rank >= 0 && !o.hasCaptures, rank > o.tdmRank && o.tdmURLs != nil:
		return
	case rank != o.tdmRank:
		o.tdmFiles, o.tdmURLs, o.tdmRank = bodies.TDMFiles{}, nil, rank
	}
	o.tdmFiles.Add(o.loader.bodies, e.Time, e.Body)
	o.tdmURLs = append(o.tdmURLs[:len(o.tdmFiles.Declarations)-1], e.URL)
}

// optOut returns the statements that are in force for an agent, about the capture that was last judged.
func (o *origin) optOut(c *capture, agent int) analyze.OptOut {
	token := o.agents.tokens[agent]
	return o.timeline.OptOut(&c.judged, token, o.agents.judgement(agent), o.tdmFiles.Declarations, c.pageCopies)
}

// identify gives each capture its sender, and that its agent.
func (o *origin) identify(batch []capture) {
	for i := range batch {
		c := &batch[i]
		c.from = o.senders.of(&c.Request)
		c.judged.Client, c.judged.CrawlerKind = c.from.client, c.from.CrawlerKind
		o.agents.identify(c.from)
	}
}

// judge completes an identified capture, and judges it for the agents that it concerns.
func (o *origin) judge(c *capture) {
	if c.from.Client != "" {
		o.knowsClients = true
		c.judged.Position = c.Position(o.names)
		if c.Number > 0 {
			c.judged.Position.Number += o.resolved.CapturesBefore(c.Identity)
		}
	}
	o.duplicates.mark(c)
	o.agents.turnTo(c)
	o.agents.judge(o.timeline, &c.judged)
}

// robotsOrigin names the origin whose fetch the agent's last judgement cites, or is "" if it cites none.
func (o *origin) robotsOrigin(agent int) string {
	switch j := o.agents.judgementOf(agent); {
	case j.sibling != nil:
		return j.sibling.Origin
	case j.Fetch != nil:
		return o.name
	}
	return ""
}
