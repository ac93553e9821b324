package resolve

import (
	"cmp"
	"context"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// prefetchedPages are copies of the pages that the robots stream redirects to.
// Without them, each hop of the longest chain would cost a pass over all pages.
type prefetchedPages struct {
	sorted []spill.SortedFile
	// The copies are of exactly those pages that are in these origins and pass this filter.
	origins originSet
	keys    keyFilter
}

// sourceFor says where to find the pages with a key: among the copies, if all of them were copied.
// The filter cannot tell that alone, since a false hit may be in an origin that was not read.
func (p *prefetchedPages) sourceFor(l lookup, origin, key []byte) source {
	if l == redirectTarget && p.origins.has(origin) && p.keys.mayHave(key) {
		return fromPrefetched
	}
	return fromPages
}

// prefetchTargets fills r.prefetched, in one pass over the pages. The sorted files hold the exchanges that redirect.
func (r *resolver) prefetchTargets(ctx context.Context, redirects []spill.SortedFile) error {
	batch := r.newBatch(redirects)
	defer batch.close()
	for _, sortedFile := range redirects {
		if err := spill.Probe(r.job.SpillReader(ctx), sortedFile, nil, batch.wantTargetPage); err != nil {
			return err
		}
	}
	targets, err := r.search(ctx, batch)
	if err != nil {
		return err
	}
	defer targets.Close()

	file := r.job.NewSpillFile(ctx, Task)
	defer file.Abort()
	copies := spill.NewSorter(file.Writer, r.memory)
	for targets.Next() {
		target := targets.Record()
		origin := originKey(record.DecodeExchange(target.Value).URL)
		if err := copies.Add(origin, target.Order, target.Value); err != nil {
			return err
		}
	}
	sorted, err := copies.Sorted()
	if err := cmp.Or(targets.Err(), err); err != nil {
		return err
	}
	r.prefetched = prefetchedPages{sorted: sorted, origins: batch.pageOrigins, keys: batch.keys}
	return file.Commit()
}

// wantTargetPage makes the search find the page that a record redirects to, if it redirects to one.
func (b *lookupBatch) wantTargetPage(r *spill.Record) error {
	exchange := record.DecodeExchange(r.Value)
	if !exchange.IsRedirect() {
		return nil
	}
	want, _, ok := redirectTarget.wantedBy(&exchange)
	if ok && want.path != weburl.RobotsPath {
		b.wantKey(redirectTarget, want)
		b.pageOrigins.add(want.origin)
	}
	return nil
}
