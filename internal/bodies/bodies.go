// Package bodies holds the versions of one origin's robots.txt and tdmrep.json for the judge.
//
// An origin can have more versions than fit in memory. So their bytes move to disk beyond a limit,
// each is parsed when the judge first asks for it, and only those parsed most recently are kept.
package bodies

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

const (
	// A parsed body takes at most about parsedFactor times its size, and parsedOverhead.
	parsedFactor   = 20
	parsedOverhead = 2 << 10
	// leastCached keeps a few large versions from evicting each other at every capture.
	leastCached = 4
)

// A Store holds the bodies of the current origin. Its parsed files outlive the origin, since many
// origins serve the same robots.txt. It is not safe for concurrent use, and must be closed.
type Store struct {
	// Load, if set, is asked for the body of a version that was named and not given. It calls Add
	// with that body, and may add others.
	Load func(sha256 string) error

	dialect  robots.Dialect
	limits   spill.Limits
	blobs    *spill.BlobStore
	versions map[string]*Version // by SHA-256

	parsed      []*parsedFile // those that the versions hold
	uses        int64         // counts the calls of parse
	parsedBytes int64
	carried     carriedFiles
	spare       []*parsedFile // of earlier origins, whose memory the next files take over

	err error
}

// NewStore returns a Store that keeps bodies in memory up to the limit, an origin's parsed files up to as much
// again, and those of earlier origins up to half as much.
func NewStore(dialect robots.Dialect, limits spill.Limits) *Store {
	return &Store{dialect: dialect, limits: limits, blobs: spill.NewBlobStore(limits), versions: map[string]*Version{}}
}

// NextOrigin forgets the bodies of the current origin. Their versions, files and groups must no longer be used.
func (s *Store) NextOrigin() {
	s.blobs.Reset()
	for _, p := range s.parsed {
		if !p.isCarried && len(s.spare) < leastCached {
			s.spare = append(s.spare, p)
		}
	}
	s.dropParsed(len(s.parsed))
	if len(s.versions) > leastCached { // To clear a large map would cost every later origin its size.
		s.versions = map[string]*Version{}
	}
	clear(s.versions)
}

// Close frees the temporary file.
func (s *Store) Close() { s.blobs.Close() }

// Err returns the first failure to store or load a body. The judge's calls cannot return
// one, so no verdict may be trusted before this has been checked.
func (s *Store) Err() error { return s.err }

// Count returns how many versions of robots.txt the origin has.
func (s *Store) Count() int { return len(s.versions) }

// MayParseAgain reports whether the origin has more versions than are sure to stay parsed.
func (s *Store) MayParseAgain() bool { return len(s.versions) > leastCached }

// Add returns the origin's version with that body, and whether the body is new.
func (s *Store) Add(body []byte) (v *Version, isNew bool) {
	return s.AddByDigest(sha256.Sum256(body), func() []byte { return body })
}

// AddByDigest is Add for a caller that knows the body's SHA-256. It asks for the body only if that is new.
func (s *Store) AddByDigest(digest [sha256.Size]byte, body func() []byte) (v *Version, isNew bool) {
	v = s.Named(string(hex.AppendEncode(make([]byte, 0, 2*sha256.Size), digest[:])))
	if v.stored {
		return v, false
	}
	v.Digest, v.blob, v.stored = digest, s.put(body()), true
	return v, true
}

// Named returns the origin's version with that SHA-256, whose body Load will supply when it is needed.
func (s *Store) Named(sha256 string) *Version {
	v := s.versions[sha256]
	if v == nil {
		v = &Version{SHA256: sha256, store: s}
		s.versions[sha256] = v
	}
	return v
}

func (s *Store) put(body []byte) spill.Blob {
	blob, err := s.blobs.Put(body)
	s.err = cmp.Or(s.err, err)
	return blob
}

// get returns nil once anything has failed.
func (s *Store) get(blob spill.Blob) (body []byte) {
	if s.err == nil {
		body, s.err = s.blobs.Get(blob)
	}
	return body
}

// parse returns the version's parsed file, and makes it the most recently used.
func (s *Store) parse(v *Version, dialect robots.Dialect) *parsedFile {
	s.uses++
	for _, p := range v.parsed {
		if p.key.dialect == dialect {
			p.lastUse = s.uses
			return p
		}
	}
	key := parseKey{v.SHA256, dialect}
	p := s.carried.get(key)
	if p == nil {
		p = s.parseBody(key, v.Body())
	}
	p.version, p.lastUse = v, s.uses
	v.parsed, s.parsed, s.parsedBytes = append(v.parsed, p), append(s.parsed, p), s.parsedBytes+p.bytes
	for s.parsedBytes > s.limits.Bytes && len(s.parsed) > leastCached {
		// A quarter go at once, so that they are seldom sorted.
		slices.SortFunc(s.parsed, func(a, b *parsedFile) int { return cmp.Compare(a.lastUse, b.lastUse) })
		s.dropParsed(len(s.parsed) / leastCached)
	}
	return p
}

// parseBody gives a file that is to be carried its own memory, since a spare's may be far more than it needs.
func (s *Store) parseBody(key parseKey, body []byte) (p *parsedFile) {
	isCarried := s.carried.cameBefore(key)
	if last := len(s.spare) - 1; last >= 0 && !isCarried {
		p, s.spare = s.spare[last], s.spare[:last]
	} else {
		p = &parsedFile{File: new(robots.File)}
	}
	*p = parsedFile{File: p.File, key: key, bytes: int64(len(body))*parsedFactor + parsedOverhead, isCarried: isCarried}
	p.Reparse(body, key.dialect)
	if isCarried {
		s.carried.hold(p, s.limits.Bytes/2)
	}
	return p
}

// dropParsed takes the first parsed files from their versions.
func (s *Store) dropParsed(count int) {
	for _, p := range s.parsed[:count] {
		p.version.parsed = slices.DeleteFunc(p.version.parsed, func(held *parsedFile) bool { return held == p })
		p.version, s.parsedBytes = nil, s.parsedBytes-p.bytes
	}
	s.parsed = slices.Delete(s.parsed, 0, count)
}
