package resolve

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A source is a kind of sorted file that holds candidates. Of two candidates that are
// equally good, the one from the earlier source wins.
type source uint8

const (
	fromAnswers source = iota
	fromPages
)

// A fileSearch is the search of one sorted file.
type fileSearch struct {
	source  source
	file    spill.SortedFile
	origins *originSet
}

// remoteSearchers is how many files a step reads at once from a server, where each costs two round trips.
const remoteSearchers = 8

// search returns the candidates for the batch's lookups, sorted by key and time as the lookups are.
func (r *resolver) search(ctx context.Context, batch *lookupBatch) (*spill.Cursor, error) {
	var searches []fileSearch
	add := func(from source, files []spill.SortedFile, origins *originSet) {
		origins.sort()
		for _, file := range files {
			searches = append(searches, fileSearch{from, file, origins})
		}
	}
	if batch.inUse[ownBody] { // No other lookup is in its round.
		add(fromAnswers, r.Bodies, &batch.origins)
	} else {
		add(fromAnswers, r.Answers, &batch.origins)
		add(fromPages, r.Pages, &batch.pageOrigins)
	}

	// Each worker takes consecutive files, so that ties keep the order of the files.
	workers := r.job.Share(stepMemory).Workers / r.steps()
	if store.IsRemote(r.job.Work.Address("")) {
		workers = max(workers, remoteSearchers)
	}
	workers = max(1, min(workers, len(searches)))
	found := make([]*spill.Scratch, workers)
	group, ctx := errgroup.WithContext(ctx)
	for w := range workers {
		found[w] = spill.NewScratch(r.job.Limits(2 * r.memory / int64(workers)))
		defer found[w].Close()
		group.Go(func() error {
			s := searcher{batch: batch, found: found[w]}
			for _, next := range searches[len(searches)*w/workers : len(searches)*(w+1)/workers] {
				s.source = next.source
				if err := next.origins.read(ctx, r.job, next.file, s.visit); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return spill.Sorted(found...)
}

// A searcher is one worker of a search.
type searcher struct {
	batch  *lookupBatch
	found  *spill.Scratch
	source source // of the sorted file being read

	// These are buffers.
	capture record.Capture
	key     []byte
	value   record.Encoder
}

// visit adds a record to the candidates, under each of its keys that the batch may want.
func (s *searcher) visit(r *spill.Record) error {
	kind := record.KindOf(r.Value)
	if kind != record.KindCapture && kind != record.KindExchange {
		return nil
	}
	// An encoded exchange begins with its capture. No key needs the URL, so most
	// records are spared the cost of putting their origin back into it.
	c := &s.capture
	c.Decode(r.Value, record.Key{Order: r.Order})
	isPage := kind == record.KindCapture
	if !c.CanBeHop() || (isPage && c.HasExchange) { // the latter is found among the answers
		return nil
	}
	for l := range lookupCount {
		if !s.batch.inUse[l] {
			continue
		}
		has, ok := l.metBy(r.Group, c)
		if !ok {
			continue
		}
		s.key = l.appendKey(s.key[:0], has)
		if !s.batch.keys.mayHave(s.key) {
			continue
		}
		value := r.Value
		if isPage {
			c.Decode(r.Value, record.Key{Origin: weburl.OriginOfKey(string(r.Group)).String(), Order: r.Order})
			page := record.Exchange{Capture: *c, Unread: true}
			s.value = page.Append(s.value[:0])
			value = s.value
		}
		order := record.OrderOf(c.Time)
		if l.spansOrigins() {
			s.key = appendTieBreak(s.key, order, s.source, r.Group)
		}
		if err := s.found.Add(s.key, order, value); err != nil {
			return err
		}
	}
	return nil
}
