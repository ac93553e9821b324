package resolve

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A lookupBatch holds the pending fetches of one step.
type lookupBatch struct {
	lookups *spill.Scratch // by the key and the time that each looks for

	// These let the search skip records. They may let too much through, but never too little.
	inUse       [lookupCount]bool
	keys        keyFilter
	origins     originSet // to read in the answers, or in the robots stream for their bodies
	pageOrigins originSet // to read in the pages
}

// newBatch returns an empty batch for one step's share of the fetches in those sorted files.
func (r *resolver) newBatch(fetches []spill.SortedFile) *lookupBatch {
	const bytesPerOrigin = 64
	maxOrigins := int(r.memory / 2 / bytesPerOrigin)
	// A fetch adds one key, and takes a hundred bytes or so in its file. So a filter of an eighth of their size
	// has few false hits, and a small job has a small filter.
	var fileBytes int64
	for _, file := range fetches {
		fileBytes += file.End - file.Start
	}
	return &lookupBatch{
		lookups: spill.NewScratch(r.job.Limits(r.memory)),
		keys:    make(keyFilter, min(fileBytes/8/int64(r.steps()), r.memory, maxFilterBytes)/8+1),
		origins: originSet{limit: maxOrigins}, pageOrigins: originSet{limit: maxOrigins},
	}
}

// kindLookup starts the record of a pending fetch, and differs from every kind of package record. Then come whether
// pages are searched, the key of the lookup, and the fetch. The record's group is the origin to look in, if any.
const kindLookup = 0xFF

// addLookup makes the fetch look for a record near that order: in this step if its fetches are still being read,
// and otherwise in a later round.
func (r *resolver) addLookup(f *pendingFetch, want criteria, order uint64) error {
	r.key = f.lookup.appendKey(r.key[:0], want)
	inPages := f.lookup != ownBody && want.path != weburl.RobotsPath // Every capture of /robots.txt is an answer.
	r.buffer = f.append(append(r.buffer[:0], kindLookup).Flags(inPages).Bytes(r.key))
	switch {
	case f.lookup == ownBody:
		return r.waiting.Add(want.origin, order, r.buffer)
	case r.batch == nil:
		return r.pending.Add(want.origin, order, r.buffer)
	}
	return r.batch.add(&spill.Record{Group: want.origin, Order: order, Value: r.buffer})
}

// add adds a record of kindLookup.
func (b *lookupBatch) add(r *spill.Record) error {
	var inPages bool
	fetch := record.NewDecoder(r.Value[1:])
	fetch.Flags(&inPages)
	key := fetch.Bytes()
	b.inUse[key[0]] = true
	b.keys.add(key)
	b.origins.add(r.Group)
	if inPages {
		b.pageOrigins.add(r.Group)
	}
	return b.lookups.Add(key, r.Order, fetch.Rest())
}

// An originSet holds the keys of the origins to search. Once it outgrows its limit, it stands for all origins
// from its least to its greatest.
type originSet struct {
	limit           int
	keys            [][]byte
	least, greatest []byte
	// anyOrigin says that some lookup names no origin.
	overflowed, anyOrigin bool
}

// add adds an origin, or all origins if the key is empty. Most keys come in order.
func (s *originSet) add(key []byte) {
	switch {
	case len(key) == 0:
		s.anyOrigin = true
		return
	case len(s.keys) > 0 && bytes.Equal(key, s.keys[len(s.keys)-1]):
		return
	case len(s.keys) >= s.limit:
		s.keys, s.overflowed = s.keys[:0], true
	}
	key = bytes.Clone(key)
	s.keys = append(s.keys, key)
	if s.least == nil || bytes.Compare(key, s.least) < 0 {
		s.least = key
	}
	if bytes.Compare(key, s.greatest) > 0 {
		s.greatest = key
	}
}

// sort must be called before read.
func (s *originSet) sort() { slices.SortFunc(s.keys, bytes.Compare) }

// read visits the records of the set's origins in a sorted file, and perhaps others.
func (s *originSet) read(
	ctx context.Context, job *work.Job, file spill.SortedFile, visit func(*spill.Record) error,
) error {
	switch {
	case s.anyOrigin:
		return spill.Probe(job.SpillReader(ctx), file, nil, visit)
	case len(s.keys) == 0:
		return nil
	case !s.overflowed:
		return spill.Probe(job.SpillReader(ctx), file, s.keys, visit)
	}
	const readAhead = 2 << 20
	keys := spill.Range{From: s.least, To: append(slices.Clip(s.greatest), 0)}
	records, err := job.Merge(ctx, []spill.SortedFile{file}, keys, readAhead)
	if err != nil {
		return err
	}
	defer records.Close()
	for err == nil && records.Next() {
		err = visit(records.Record())
	}
	return cmp.Or(err, records.Err())
}

// maxFilterBytes gives few false hits for the twenty million redirects of a full
// crawl. Tests lower it to get many.
var maxFilterBytes int64 = 32 << 20

// A keyFilter is a Bloom filter. A key's three bits are in one word, so a test costs one cache miss.
type keyFilter []uint64

func (f keyFilter) add(key []byte) {
	word, bits := f.locate(key)
	f[word] |= bits
}

func (f keyFilter) mayHave(key []byte) bool {
	word, bits := f.locate(key)
	return f[word]&bits == bits
}

// locate uses the low 18 bits of the key's hash to pick three bits, and the rest to pick the word.
func (f keyFilter) locate(key []byte) (word, bits uint64) {
	hash := xxhash.Sum64(key)
	return (hash >> 18) % uint64(len(f)), 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63)
}
