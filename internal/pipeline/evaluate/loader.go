package evaluate

import (
	"cmp"
	"context"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
)

// A History is the fetches of one origin's robots.txt, as the judge takes them.
type History struct {
	Fetches []analyze.Fetch // in order of time
	ids     fetchIDs
}

// Reset empties the history, and keeps its memory.
func (h *History) Reset() { *h = History{Fetches: h.Fetches[:0]} }

// hasStatements reports whether one of the history's files makes a statement.
func (h *History) hasStatements() bool {
	for i := range h.Fetches {
		if version := bodies.VersionOf(h.Fetches[i].Rules); version != nil && version.HasStatements() {
			return true
		}
	}
	return false
}

// A Loader is the one way in which a record of a fetch gets into a History. It holds the bodies of
// the origin or site that is being evaluated, and must be closed.
type Loader struct {
	resolved *resolve.Result
	// lastClient and its spelling spare most fetches a lookup.
	lastClient, lastSpelling analyze.Client
	bodies                   *bodies.Store
	shared                   sharedBodies
}

// NewLoader returns a Loader that keeps about that many bytes each of bodies and of parsed files.
func NewLoader(ctx context.Context, job *work.Job, resolved *resolve.Result, memory int64) *Loader {
	return &Loader{
		resolved: resolved, bodies: bodies.NewStore(job.Plan.Judging().Dialect, job.Limits(memory)),
		shared: sharedBodies{read: job.SpillReader(ctx), limit: memory / 2},
	}
}

// Close frees the temporary file of the bodies.
func (l *Loader) Close() { l.bodies.Close() }

// ForgetBodies frees the bodies so far. The Rules of their fetches must no longer be used.
func (l *Loader) ForgetBodies() { l.bodies.NextOrigin() }

// err returns a failure to read or keep a body. The judge's calls cannot return one.
func (l *Loader) err() error { return cmp.Or(l.shared.err, l.bodies.Err()) }

// Add gives a fetch its ID and Rules, and appends it to the history of its origin, unless that has
// this very fetch already. It also reports whether the fetch's body is new to the loader.
func (l *Loader) Add(to *History, origin string, f *record.Fetch) (isAdded, isNewVersion bool) {
	if f.Client != l.lastClient {
		l.lastClient, l.lastSpelling = f.Client, spelling(l.resolved, f.Client)
	}
	f.Client = l.lastSpelling
	if f.Position.Number > 0 {
		f.Position.Number += l.resolved.CapturesBefore(f.Start)
	}
	switch {
	case f.Shared != nil:
		f.Rules, isNewVersion = l.shared.addTo(l.bodies, f)
	case f.HasBody:
		f.Rules, isNewVersion = l.bodies.Add(f.Body)
	}
	if isRepeat := to.ids.assign(origin, f); isRepeat {
		return false, false
	}
	to.Fetches = append(to.Fetches, f.Fetch)
	return true, isNewVersion
}
