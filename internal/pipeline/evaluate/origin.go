package evaluate

import (
	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// An origin is the one that is being evaluated, with all that is known of its robots.txt.
type origin struct {
	// These hold for the whole task.
	names     record.Names
	resolved  *resolve.Result
	spellings spellings
	options   analyze.Options
	signals   bool
	bodies    *bodies.Store
	shared    sharedBodies
	match     string
	siblings  siblings
	costs     DefaultCosts
	// These are reused for every record.
	lastExchange record.Exchange
	lastFetch    record.Fetch

	weburl.Origin
	name string // empty for the captures whose URL cannot be read

	fetches  []analyze.Fetch // in order of time
	ids      fetchIDs
	tdmFiles bodies.TDMFiles
	tdmURLs  []string // in step with tdmFiles
	timeline *analyze.Timeline
	lastGood *analyze.Timeline // is set if a later fetch that is not good may hide an opt-out
	agents   agentList
	// hasCaptures says that the captures stream has records of the origin, and
	// knowsClients that the client of one of its fetches or captures is known.
	hasCaptures, knowsClients bool
}

func newOrigin(job *work.Job, resolved *resolve.Result, options analyze.Options, memory int64) *origin {
	return &origin{
		names: job.InputName, resolved: resolved, options: options, signals: job.Plan.Options.Signals,
		spellings: spellings{resolved, map[analyze.Client]analyze.Client{}},
		bodies:    bodies.NewStore(options.Dialect, job.Limits(memory/16)),
		match:     job.Plan.Options.Match,
		siblings:  siblings{bodies: bodies.NewStore(options.Dialect, job.Limits(memory/32))},
		agents:    newAgentList(resolved, len(job.Plan.Agents) > 0),
	}
}

// reset moves on to the origin with that key.
func (o *origin) reset(key []byte) {
	o.Origin, o.name = weburl.NamedOriginOfKey(key)
	o.fetches = o.fetches[:0]
	o.ids = fetchIDs{}
	o.knowsClients, o.siblings.isReady = false, false
	o.tdmFiles, o.tdmURLs = bodies.TDMFiles{}, nil
	o.bodies.NextOrigin()
	o.agents.reset()
}

// load takes in one record of the robots stream.
func (o *origin) load(value []byte, v visitor) error {
	if record.KindOf(value) == record.KindFetch {
		o.lastFetch = record.DecodeFetch(value)
		return o.addFetch(&o.lastFetch, v)
	}
	e := &o.lastExchange
	e.DecodeWhole(value)
	if e.IsRobots() && e.IsFinal() { // the resolve stage has followed the others
		o.lastFetch = e.AsFetch(o.names)
		return o.addFetch(&o.lastFetch, v)
	}
	if e.Path == signals.TDMRepPath && o.signals {
		o.addTDMFile(e)
	}
	return nil
}

func (o *origin) addFetch(f *record.Fetch, v visitor) error {
	if f.AnyScheme && o.Scheme == "http" && !o.hasCaptures {
		return nil // A bare host is one site, and its https origin stands for it.
	}
	isNewVersion := o.complete(f, o.bodies)
	o.knowsClients = o.knowsClients || f.Client != ""
	isRepeat := o.ids.assign(o.name, f)
	if isRepeat {
		return nil
	}
	if isNewVersion && o.hasCaptures {
		o.agents.split(f.Rules)
	}
	o.fetches = append(o.fetches, f.Fetch)
	return v.fetch(o, f, isNewVersion)
}

// complete gives a fetch its Rules and what else only this stage knows, and reports whether its body is new.
func (o *origin) complete(f *record.Fetch, store *bodies.Store) (isNewVersion bool) {
	f.Client = o.spellings.of(f.Client)
	if f.Position.Number > 0 {
		f.Position.Number += o.resolved.CapturesBefore(f.Start)
	}
	switch {
	case f.Shared != nil:
		f.Rules, isNewVersion = o.shared.addTo(store, f)
	case f.HasBody:
		f.Rules, isNewVersion = store.Add(f.Body)
	}
	return isNewVersion
}

// startJudging is called once the origin's fetches have been loaded.
func (o *origin) startJudging() {
	o.timeline = analyze.NewTimeline(o.fetches, o.options)
	o.useSiblings()
	o.watchForHiddenOptOuts()
}

// addTDMFile passes over captures that show neither a file nor its absence.
func (o *origin) addTDMFile(e *record.Exchange) {
	isWhole := e.HasBody && e.BodyFault == ""
	if e.Time.IsZero() || (!isWhole && e.Status/100 != 4) {
		return
	}
	o.tdmFiles.Add(o.bodies, e.Time, e.Body)
	o.tdmURLs = append(o.tdmURLs[:len(o.tdmFiles.Declarations)-1], e.URL)
}

// aiTraining returns what the statements in force say to an agent about the capture that was last judged.
func (o *origin) aiTraining(c *capture, agent int) analyze.Preference {
	token := o.agents.tokens[agent]
	inForce := o.timeline.OptOut(&c.judged, token, o.agents.judgement(agent), o.tdmFiles.Declarations, c.pageCopies)
	return inForce.AITraining(token)
}

// judge completes the capture, and judges it for the agents that it concerns.
func (o *origin) judge(c *capture) {
	if c.Client != "" {
		o.knowsClients = true
		c.judged.Client = o.spellings.of(c.Client)
		c.judged.Position = c.Position(o.names)
		if c.Number > 0 {
			c.judged.Position.Number += o.resolved.CapturesBefore(c.Identity)
		}
	}
	o.agents.judge(o.timeline, &c.judged)
	o.countWiderMatch(&c.judged)
	o.countHiddenOptOut(&c.judged)
}

// robotsOrigin names the origin whose fetch the agent's last judgement cites, or is "" if it cites none.
func (o *origin) robotsOrigin(agent int) string {
	switch j := &o.agents.judgements[o.agents.classOf[agent]]; {
	case j.sibling != nil:
		return j.sibling.Origin
	case j.Fetch != nil:
		return o.name
	}
	return ""
}
