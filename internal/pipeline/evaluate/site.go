package evaluate

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/outdir"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A site is the origin that is being evaluated, with all that is known of its robots.txt.
type site struct {
	names   record.Names
	options analyze.Options
	agents  []string
	bodies  bodies

	origin weburl.Origin
	name   string // of the origin; empty for the captures whose URL cannot be read

	fetches  []*fetch                  // in order of time
	twins    map[fetchID][]twin        // among the fetches of the latest time
	facts    []analyze.Fetch           // of those that judge
	byFacts  map[*analyze.Fetch]*fetch // made when there are several
	judging  []*fetch                  // in step with facts
	timeline *analyze.Timeline
	tdmFiles tdmFiles

	// spokesman gives, for each agent, the first agent that every version treats alike.
	spokesman  []int
	judgements []analyze.Judgement // of the last capture, by spokesman
}

// A fetch is what must be remembered of a row of the robots table.
type fetch struct {
	id      string
	time    time.Time
	outcome analyze.Outcome
	version *version // nil without a body
}

// A twin is a fetch with the same facts as the one being loaded.
type twin struct {
	place    report.Place
	imported bool
}

func newSite(job *work.Job, agents []string, memory int64) *site {
	options := job.Plan.Judging()
	return &site{
		names: job.InputName, options: options, agents: agents,
		bodies:    bodies{dialect: options.Dialect, agents: agents, signals: job.Plan.Options.Signals, limits: job.Limits(memory / 16)},
		spokesman: make([]int, len(agents)), judgements: make([]analyze.Judgement, len(agents)),
	}
}

func (s *site) close() { s.bodies.close() }

func (s *site) reset(key []byte) {
	s.origin, s.name = weburl.Origin{}, ""
	if len(key) > 0 {
		s.origin = weburl.OriginOfKey(string(key))
		s.name = s.origin.String()
	}
	s.bodies.startOrigin()
	s.fetches, s.facts, s.judging, s.twins, s.byFacts, s.tdmFiles = nil, nil, nil, nil, nil, tdmFiles{}
	clear(s.spokesman)
}

// load takes in one record of the robots stream.
func (s *site) load(value []byte, v visitor) error {
	if record.KindOf(value) == record.KindFetch {
		return s.addFetch(record.DecodeFetch(value), v)
	}
	switch e := record.DecodeExchange(value); {
	case e.IsRobots() && e.IsFinal(): // the resolve stage has followed the others
		return s.addFetch(record.FetchOf([]report.Hop{e.Hop(s.names)}, &e, s.names), v)
	case e.Path == signals.TDMRepPath && s.bodies.signals:
		return s.tdmFiles.add(&e, s.bodies.shelf)
	}
	return nil
}

func (s *site) addFetch(loaded record.Fetch, v visitor) (err error) {
	row, isNew := &loaded.Row, false
	facts, judges := outdir.FetchOf(row)
	f := &fetch{time: row.FetchTime, outcome: facts.Outcome(s.options.Dialect)}
	row.Origin, row.Outcome = s.name, string(f.outcome)
	if loaded.HasBody {
		if f.version, isNew, err = s.bodies.versionOf(loaded.Body); err != nil {
			return err
		}
		row.BodySHA256, facts.Rules = f.version.sha256, f.version
	}
	if !s.identify(row, loaded.Imported) {
		return nil
	}
	f.id = row.RobotsID
	if isNew {
		s.partAgents(f.version.parsed())
	}
	s.fetches = append(s.fetches, f)
	if judges {
		s.facts, s.judging = append(s.facts, facts), append(s.judging, f)
		// A file that is given now outranks one that an earlier audit was given.
		if last := len(s.facts) - 1; f.time.IsZero() && !loaded.Imported {
			s.facts, s.judging = s.facts[last:], s.judging[last:]
		}
	}
	return v.fetch(s, &loaded, f.version, isNew)
}

// A fetchID is long enough that no two of a full crawl's fetches share one by chance.
type fetchID [10]byte

// identify gives the fetch an ID made of its facts alone, so that it is the same
// wherever the inputs lie. It returns false if an earlier audit and an archive,
// or two earlier audits, have both supplied this very fetch.
func (s *site) identify(row *report.Fetch, imported bool) bool {
	if n := len(s.fetches); n == 0 || !s.fetches[n-1].time.Equal(row.FetchTime) {
		s.twins = map[fetchID][]twin{}
	}
	facts := record.Encoder(nil).Text(row.Origin).Uint(record.OrderOf(row.FetchTime)).Int(int64(row.FetchStatus))
	facts = facts.Text(row.BodySHA256).Text(row.Fault).Uint(uint64(len(row.RedirectChain)))
	idOf := func(data []byte) fetchID {
		sum := sha256.Sum256(data)
		return fetchID(sum[:])
	}
	id := idOf(facts)
	alike := s.twins[id]
	if slices.ContainsFunc(alike, func(other twin) bool { return (imported || other.imported) && other.place == row.Place }) {
		return false
	}
	s.twins[id] = append(alike, twin{row.Place, imported})
	if len(alike) > 0 {
		id = idOf(facts.Uint(uint64(len(alike))))
	}
	row.RobotsID = hex.EncodeToString(id[:])
	return true
}

// partAgents gives agents their own spokesman where this version treats them unlike the one they had.
func (s *site) partAgents(p *parsed) {
	before := slices.Clone(s.spokesman)
	for agent := range s.spokesman {
		first := before[agent]
		for before[first] != before[agent] || p.groups[first] != p.groups[agent] {
			first++
		}
		s.spokesman[agent] = first
	}
}

func (s *site) startTimeline() {
	s.timeline = analyze.NewTimeline(s.facts, s.options)
	if len(s.facts) > 1 {
		s.byFacts = make(map[*analyze.Fetch]*fetch, len(s.facts))
		for i := range s.facts {
			s.byFacts[&s.facts[i]] = s.judging[i]
		}
	}
}

// cited returns the fetch that a judgement cites, or nil.
func (s *site) cited(j *analyze.Judgement) *fetch {
	if j.Fetch != nil && s.byFacts == nil {
		return s.judging[0]
	}
	return s.byFacts[j.Fetch]
}

// latest returns the newest fetch that judges, or nil.
func (s *site) latest() *fetch {
	switch {
	case len(s.judging) == 0:
		return nil
	case s.judging[0].time.IsZero(): // in force at all times
		return s.judging[0]
	}
	return s.judging[len(s.judging)-1]
}
