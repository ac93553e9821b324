package evaluate

import (
	"bytes"
	"context"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// siblings gives the timelines of the origins that may stand in for the current one.
type siblings struct {
	open   func(from []byte) (*work.StreamReader, error)
	stream *work.StreamReader
	loader *Loader
	err    error

	hostKey []byte // of the host whose fetches are loaded
	loaded  []*siblingFetches
	list    []analyze.SiblingOrigin // for the current origin
}

// siblingFetches are those of one origin.
type siblingFetches struct {
	origin weburl.Origin
	History
	timeline *analyze.Timeline
}

func newSiblings(
	ctx context.Context, job *work.Job, resolved *resolve.Result, keys spill.Range, memory int64,
) siblings {
	open := func(from []byte) (*work.StreamReader, error) {
		return job.OpenStream(ctx, resolved.Siblings, spill.Range{From: from, To: keys.To}, memory/16)
	}
	return siblings{open: open, loader: NewLoader(ctx, job, resolved, memory/32)}
}

func (t *siblings) close() {
	t.loader.Close()
	if t.stream != nil {
		t.stream.Close()
	}
}

// of returns the siblings that --match allows the origin, in order.
func (t *siblings) of(o *origin) []analyze.SiblingOrigin {
	t.list = t.list[:0]
	if key := o.AppendHostKey(nil); !bytes.Equal(key, t.hostKey) {
		t.hostKey = key
		t.load()
	}
	for _, origin := range plan.SiblingsOf(o.Origin, o.match) {
		sibling := t.fetchesOf(origin)
		if sibling.timeline == nil {
			sibling.timeline = analyze.NewTimeline(sibling.Fetches, o.options)
		}
		t.list = append(t.list, analyze.SiblingOrigin{Origin: origin.String(), Timeline: sibling.timeline})
	}
	return t.list
}

func (t *siblings) fetchesOf(origin weburl.Origin) *siblingFetches {
	i := slices.IndexFunc(t.loaded, func(sibling *siblingFetches) bool { return sibling.origin == origin })
	if i < 0 {
		i = len(t.loaded)
		t.loaded = append(t.loaded, &siblingFetches{origin: origin})
	}
	return t.loaded[i]
}

// load reads the records under the host's key.
func (t *siblings) load() {
	t.loaded = t.loaded[:0]
	t.loader.bodies.NextOrigin()
	if t.stream == nil && t.err == nil {
		t.stream, t.err = t.open(t.hostKey)
	}
	if t.err != nil {
		return
	}
	t.stream.SkipTo(t.hostKey)
	t.stream.Take(t.hostKey, func(value []byte) {
		origin, f := record.DecodeSibling(value)
		t.loader.Add(&t.fetchesOf(origin).History, origin.String(), &f)
	})
	t.err = t.stream.Err()
}

// useSiblings makes ready the siblings that --match allows, for an origin that has captures.
func (o *origin) useSiblings() {
	o.agents.siblings = nil
	if o.match == "" || o.name == "" || !o.hasCaptures {
		return
	}
	o.agents.siblings = o.siblings.of(o)
	// The agents of a class must obey the same group in the siblings' files too.
	seen := map[analyze.Rules]bool{nil: true}
	for _, sibling := range o.agents.siblings {
		for _, f := range sibling.Timeline.Fetches() {
			if !seen[f.Rules] {
				seen[f.Rules] = true
				o.agents.split(f.Rules)
			}
		}
	}
}
