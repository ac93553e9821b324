package resolve

import (
	"cmp"
	"context"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// gatherTargets copies aside the pages that any redirect in the robots stream
// leads to. The pages' runs are by far the largest, and without this each hop of
// the longest chain would cost a pass over them.
func (r *resolver) gatherTargets(ctx context.Context) error {
	if len(r.pages) == 0 {
		return nil
	}
	foreseen := r.newQuestions()
	defer foreseen.close()
	for _, run := range r.robots {
		if err := spill.Probe(r.read, run, nil, foreseen.noteRedirect); err != nil {
			return err
		}
	}
	targets, err := r.probe(ctx, foreseen)
	if err != nil {
		return err
	}
	defer targets.Close()

	file := r.job.NewRunFile(ctx, Task)
	defer file.Abort()
	gathered := spill.NewSorter(file.Writer, r.memory)
	for targets.Next() {
		found := targets.Record()
		if err := gathered.Add(originKey(record.DecodeExchange(found.Value).URL), found.Order, found.Value); err != nil {
			return err
		}
	}
	runs, err := gathered.Runs()
	if err := cmp.Or(targets.Err(), err); err != nil {
		return err
	}
	// A key that passes this filter by chance has had its pages gathered too.
	r.gathered, r.gatheredKeys = runs, foreseen.keys
	return file.Commit()
}

// noteRedirect asks, on behalf of no trail, for the pages that a record redirects to.
func (q *questions) noteRedirect(r *spill.Record) error {
	if record.KindOf(r.Value) != record.KindExchange {
		return nil
	}
	if e := record.DecodeExchange(r.Value); e.IsRedirect() {
		if s, _, ok := target.askedBy(&e); ok && s.path != weburl.RobotsPath {
			q.note(target, s)
			q.inPage.add(s.origin)
		}
	}
	return nil
}
