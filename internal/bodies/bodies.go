// Package bodies holds the versions of one origin's robots.txt and tdmrep.json for the judge.
//
// An origin can have more versions than fit in memory. So their bytes move to disk beyond a limit,
// each is parsed when the judge first asks for it, and only those parsed most recently are kept.
package bodies

import (
	"cmp"
	"container/list"
	"crypto/sha256"
	"encoding/hex"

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

	parsed      map[parseKey]*list.Element // of recent
	recent      list.List                  // of *parsedFile, the most recently used first
	parsedBytes int64
	carried     carriedFiles

	err error
}

// NewStore returns a Store that keeps bodies in memory up to the limit, an origin's parsed files up to as much
// again, and those of earlier origins up to half as much.
func NewStore(dialect robots.Dialect, limits spill.Limits) *Store {
	return &Store{
		dialect: dialect, limits: limits, blobs: spill.NewBlobStore(limits),
		versions: map[string]*Version{}, parsed: map[parseKey]*list.Element{},
	}
}

// NextOrigin forgets the bodies of the current origin.
func (s *Store) NextOrigin() {
	s.blobs.Reset()
	for element := s.recent.Back(); element != nil; element = element.Prev() {
		s.carried.offer(element.Value.(*parsedFile), s.limits.Bytes/2)
	}
	s.recent.Init()
	s.versions, s.parsed, s.parsedBytes = emptied(s.versions), emptied(s.parsed), 0
}

// emptied replaces a large map, since clearing it would cost every later origin its size.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	if len(m) > leastCached {
		return map[K]V{}
	}
	clear(m)
	return m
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
	key := parseKey{v.SHA256, dialect}
	if front := s.recent.Front(); front != nil && front.Value.(*parsedFile).key == key {
		return front.Value.(*parsedFile)
	}
	if element := s.parsed[key]; element != nil {
		s.recent.MoveToFront(element)
		return element.Value.(*parsedFile)
	}
	p := s.carried.get(key)
	if p == nil {
		body := v.Body()
		p = &parsedFile{key: key, File: robots.Parse(body, dialect), bytes: int64(len(body))*parsedFactor + parsedOverhead}
	}
	s.parsed[key] = s.recent.PushFront(p)
	s.parsedBytes += p.bytes
	for s.parsedBytes > s.limits.Bytes && s.recent.Len() > leastCached {
		s.evictOldest()
	}
	return p
}

func (s *Store) evictOldest() {
	oldest := s.recent.Remove(s.recent.Back()).(*parsedFile)
	delete(s.parsed, oldest.key)
	s.parsedBytes -= oldest.bytes
}
