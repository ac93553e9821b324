package evaluate

import (
	"bytes"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// twins gives the timelines of the origins that may stand in for the current one. It reads the twins
// stream only as far as some capture has no verdict, and not at all in a task where every capture has one.
type twins struct {
	open   func(from []byte) (*work.StreamReader, error)
	stream *work.StreamReader
	bodies *bodies.Store
	err    error

	hostKey []byte // of the host whose fetches are loaded
	loaded  []*twinFetches
	list    []analyze.Twin // for the current origin
	isReady bool           // whether list is
}

// twinFetches are those of one origin.
type twinFetches struct {
	origin   weburl.Origin
	fetches  []analyze.Fetch
	ids      fetchIDs
	timeline *analyze.Timeline
}

func (t *twins) close() {
	t.bodies.Close()
	if t.stream != nil {
		t.stream.Close()
	}
}

// of returns all the twins of the origin, in the order of --match site.
func (t *twins) of(o *origin) []analyze.Twin {
	if t.isReady {
		return t.list
	}
	t.isReady = true
	t.list = t.list[:0]
	if key := o.AppendHostKey(nil); !bytes.Equal(key, t.hostKey) {
		t.hostKey = key
		t.load(o)
	}
	for _, origin := range plan.TwinsOf(o.Origin, plan.MatchSite) {
		twin := t.fetchesOf(origin)
		if twin.timeline == nil {
			twin.timeline = analyze.NewTimeline(twin.fetches, o.options)
		}
		t.list = append(t.list, analyze.Twin{Origin: origin.String(), Timeline: twin.timeline})
	}
	return t.list
}

func (t *twins) fetchesOf(origin weburl.Origin) *twinFetches {
	i := slices.IndexFunc(t.loaded, func(twin *twinFetches) bool { return twin.origin == origin })
	if i < 0 {
		i = len(t.loaded)
		t.loaded = append(t.loaded, &twinFetches{origin: origin})
	}
	return t.loaded[i]
}

// load reads the records under the host's key.
func (t *twins) load(o *origin) {
	t.loaded = t.loaded[:0]
	t.bodies.NextOrigin()
	if t.stream == nil && t.err == nil {
		t.stream, t.err = t.open(t.hostKey)
	}
	if t.err != nil {
		return
	}
	t.stream.SkipTo(t.hostKey)
	t.stream.Take(t.hostKey, func(value []byte) { t.add(o, value) })
	t.err = t.stream.Err()
}

func (t *twins) add(o *origin, value []byte) {
	origin, f := record.DecodeTwin(value)
	twin := t.fetchesOf(origin)
	o.complete(&f, t.bodies)
	if isRepeat := o.match != "" && twin.ids.assign(origin.String(), &f); !isRepeat {
		twin.fetches = append(twin.fetches, f.Fetch)
	}
}

// useTwins makes ready the twins that --match allows, for an origin that has captures.
func (o *origin) useTwins() {
	o.agents.twins = nil
	if o.match == "" || o.name == "" || !o.hasCaptures {
		return
	}
	o.agents.twins = o.twins.of(o)[:len(plan.TwinsOf(o.Origin, o.match))]
	// The agents of a class must obey the same group in the twins' files too.
	seen := map[analyze.Rules]bool{nil: true}
	for _, twin := range o.agents.twins {
		for _, f := range twin.Timeline.Fetches() {
			if !seen[f.Rules] {
				seen[f.Rules] = true
				o.agents.split(f.Rules)
			}
		}
	}
}
