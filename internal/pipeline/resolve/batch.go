package resolve

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A lookupBatch holds the pending fetches of one round.
type lookupBatch struct {
	lookups *spill.Scratch // those that look for a record, by its key and time
	rereads *spill.Scratch // those whose record must be read again, by its input and offset

	// These let the search skip records. They may let too much through, but never too little.
	inUse         [lookupCount]bool
	keys          keyFilter
	robotsOrigins originSet // to read in the robots stream and the prefetched pages
	pageOrigins   originSet // to read in the sorted files of pages

	key []byte // a buffer
}

// newBatch returns an empty batch for lookups that stem from the records of those runs.
func (r *resolver) newBatch(sources []spill.SortedFile) *lookupBatch {
	const bytesPerOrigin = 128
	maxOrigins := int(r.memory / 2 / bytesPerOrigin)
	// A record adds at most one key, and takes tens of bytes in its sorted file. So a
	// filter as large as the sorted files has few false hits, and a small job has a small filter.
	var fileBytes int64
	for _, sortedFile := range sources {
		fileBytes += sortedFile.End - sortedFile.Start
	}
	return &lookupBatch{
		lookups:       spill.NewScratch(r.job.Limits(r.memory)),
		rereads:       spill.NewScratch(r.job.Limits(r.memory / 4)),
		keys:          make(keyFilter, min(fileBytes, r.memory, maxFilterBytes)/8+1),
		robotsOrigins: originSet{limit: maxOrigins, keys: map[string]bool{}},
		pageOrigins:   originSet{limit: maxOrigins, keys: map[string]bool{}},
	}
}

func (b *lookupBatch) close() {
	b.lookups.Close()
	b.rereads.Close()
}

// wantKey lets the lookup's key through the filter. The key that it returns is valid until the next call.
func (b *lookupBatch) wantKey(l lookup, want criteria) []byte {
	b.inUse[l] = true
	b.key = l.appendKey(b.key[:0], want)
	b.keys.add(b.key)
	return b.key
}

// addLookup puts the fetch into the next round, to look for a record near that order.
func (r *resolver) addLookup(f *pendingFetch, want criteria, order uint64) error {
	key := r.next.wantKey(f.lookup, want)
	r.next.robotsOrigins.add(want.origin)
	// Every capture of /robots.txt is in the robots stream.
	if want.path != weburl.RobotsPath && r.prefetched.sourceFor(f.lookup, want.origin, key) == fromPages {
		r.next.pageOrigins.add(want.origin)
	}
	r.buffer = f.append(r.buffer[:0])
	return r.next.lookups.Add(key, order, r.buffer)
}

// An originSet holds the keys of the origins to search. Once it outgrows its limit, it stands for all origins.
type originSet struct {
	limit int
	all   bool
	keys  map[string]bool
}

// add adds an origin, or all origins if the key is nil.
func (s *originSet) add(key []byte) {
	if key == nil || len(s.keys) >= s.limit {
		s.all, s.keys = true, nil
	}
	if !s.all {
		s.keys[string(key)] = true
	}
}

func (s *originSet) has(key []byte) bool { return s.all || s.keys[string(key)] }

// sorted returns the set as spill.Probe takes it, where nil means all.
func (s *originSet) sorted() [][]byte {
	if s.all {
		return nil
	}
	keys := make([][]byte, 0, len(s.keys))
	for key := range s.keys {
		keys = append(keys, []byte(key))
	}
	slices.SortFunc(keys, bytes.Compare)
	return keys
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
