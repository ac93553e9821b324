package resolve

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// questions are what the open trails ask in one round.
type questions struct {
	lookups *spill.Scratch // trails, by the key and order that they look for
	rereads *spill.Scratch // trails, by input and offset

	// These narrow the search for candidates. None may leave out a true one.
	used             [lookupCount]bool
	keys             keyFilter
	inRobots, inPage originSet
	key              []byte
}

func (r *resolver) newQuestions() *questions {
	const bytesPerOrigin = 128
	most := int(r.memory / 2 / bytesPerOrigin)
	return &questions{
		lookups: spill.NewScratch(r.job.Limits(r.memory)), rereads: spill.NewScratch(r.job.Limits(r.memory / 4)),
		keys:     keyFilter{words: min(r.memory/8+1, maxFilterWords)},
		inRobots: originSet{most: most}, inPage: originSet{most: most},
	}
}

func (q *questions) isEmpty() bool { return q.lookups.IsEmpty() && q.rereads.IsEmpty() }

func (q *questions) close() {
	q.lookups.Close()
	q.rereads.Close()
}

// note lets the probe find what the lookup asks for, and leaves its key in q.key.
func (q *questions) note(l lookup, s subject) {
	q.used[l] = true
	q.key = l.appendKey(q.key[:0], s)
	q.keys.add(q.key)
}

func (r *resolver) addLookup(l lookup, s subject, order uint64, trail []byte) error {
	q := r.asking
	q.note(l, s)
	q.inRobots.add(s.origin)
	if isGathered := l == target && r.gatheredKeys.mayHave(q.key); s.path != weburl.RobotsPath && !isGathered {
		q.inPage.add(s.origin)
	}
	return q.lookups.Add(q.key, order, trail)
}

// An originSet is the origins to search. Past its limit, it stands for all of them.
type originSet struct {
	most    int
	all     bool
	origins map[string]bool
}

// add takes nil for any origin.
func (s *originSet) add(key []byte) {
	switch {
	case s.all:
	case key == nil || len(s.origins) >= s.most:
		s.all, s.origins = true, nil
	case s.origins == nil:
		s.origins = map[string]bool{string(key): true}
	default:
		s.origins[string(key)] = true
	}
}

// sorted returns the set as spill.Probe takes it.
func (s *originSet) sorted() [][]byte {
	if s.all {
		return nil
	}
	keys := make([][]byte, 0, len(s.origins))
	for key := range s.origins {
		keys = append(keys, []byte(key))
	}
	slices.SortFunc(keys, bytes.Compare)
	return keys
}

// maxFilterWords is 32 MiB, which has few false hits for the twenty million
// redirects of a full crawl.
const maxFilterWords = 4 << 20

// A keyFilter is a Bloom filter with a key's three bits in one word. A false
// hit only adds a candidate that nothing asks for.
type keyFilter struct {
	words int64
	bits  []uint64
	// few holds the hashes until there are enough to be worth the bits.
	few map[uint64]bool
}

const fewKeys = 16 << 10

func (f *keyFilter) add(key []byte) {
	hash := xxhash.Sum64(key)
	if f.bits != nil {
		f.set(hash)
		return
	}
	if f.few == nil {
		f.few = map[uint64]bool{}
	}
	if f.few[hash] = true; len(f.few) >= fewKeys {
		f.bits = make([]uint64, f.words)
		for hash := range f.few {
			f.set(hash)
		}
		f.few = nil
	}
}

func (f *keyFilter) set(hash uint64) {
	word, mask := f.place(hash)
	*word |= mask
}

func (f *keyFilter) mayHave(key []byte) bool {
	hash := xxhash.Sum64(key)
	if f.bits == nil {
		return f.few[hash]
	}
	word, mask := f.place(hash)
	return *word&mask == mask
}

func (f *keyFilter) place(hash uint64) (word *uint64, mask uint64) {
	return &f.bits[hash>>18%uint64(len(f.bits))], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63)
}
