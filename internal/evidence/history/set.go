package history

import (
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Set gives the histories of many origins, in any order. Seeking one origin's rows costs nearly as much as
// reading their whole part. So a Set reads each part once, and keeps the rows and bodies that will be
// asked for, on disk beyond a limit. It must be closed.
type Set struct {
	tables  Tables
	options analyze.Options

	codec   *Codec[report.Fetch]
	blobs   *spill.BlobStore
	fetches map[string][]spill.Blob // the rows of each origin; nil if nothing was read ahead
	bodies  map[string]spill.Blob   // by the body_sha256 that their rows give
}

// ReadSet reads ahead for the origins, which are values of the origin column. A few are left to be sought one by one.
func ReadSet(t Tables, origins map[string]bool, options analyze.Options, tempDir string) (*Set, error) {
	s := &Set{
		tables: t, options: options, blobs: spill.NewBlobStore(spill.Limits{Bytes: bodyMemory, TempDir: tempDir}),
		codec: NewCodec[report.Fetch](), bodies: map[string]spill.Blob{},
	}
	parts := t.Parts(report.Robots.Name())
	if len(origins) <= maxLookups || len(parts) == 0 {
		return s, nil
	}
	s.fetches = map[string][]spill.Blob{}
	var keys []string
	for origin := range origins {
		keys = append(keys, keyOf(origin))
	}
	slices.Sort(keys)
	for _, part := range parts {
		first, _ := slices.BinarySearch(keys, keyOf(part.FirstOrigin))
		if first == len(keys) || keys[first] > keyOf(part.LastOrigin) {
			continue
		}
		if err := s.readPart(part, origins); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

func keyOf(origin string) string {
	u, _ := weburl.Parse(origin)
	return string(u.AppendKey(nil))
}

// Close frees the temporary file. No history of the set may be used afterwards.
func (s *Set) Close() { s.blobs.Close() }

func (s *Set) readPart(part report.File, origins map[string]bool) error {
	needed := map[string]bool{}
	isWanted := func(origin string) bool { return origins[origin] }
	for row, err := range report.Robots.SelectPart(s.tables.Folder, part, "origin", isWanted) {
		if err != nil {
			return err
		}
		dropBulkyColumns(row)
		encoded, err := s.codec.Encode(row)
		if err != nil {
			return err
		}
		blob, err := s.blobs.Put(encoded)
		if err != nil {
			return err
		}
		s.fetches[row.Origin] = append(s.fetches[row.Origin], blob)
		if _, isKept := s.bodies[row.BodySHA256]; !isKept && row.BodySHA256 != "" {
			needed[row.BodySHA256] = true
		}
	}
	bodiesPart, exists := s.tables.Companion(part, report.Bodies.Name())
	if !exists || len(needed) == 0 {
		return nil
	}
	return s.readBodies(bodiesPart, needed)
}

func (s *Set) readBodies(part report.File, needed map[string]bool) error {
	isNeeded := func(digest string) bool { return needed[digest] }
	for row, err := range report.Bodies.SelectPart(s.tables.Folder, part, "body_sha256", isNeeded) {
		if err != nil {
			return err
		}
		if s.bodies[row.SHA256], err = s.blobs.Put(row.Body); err != nil {
			return err
		}
	}
	return nil
}

// Read returns the history of one of the set's origins. The caller closes its Bodies.
func (s *Set) Read(origin weburl.Origin) (*History, error) {
	if s.fetches == nil {
		return Read(s.tables, origin, s.options)
	}
	blobs := s.fetches[NameOf(origin)]
	rows := make([]*report.Fetch, len(blobs))
	for i, blob := range blobs {
		encoded, err := s.blobs.Get(blob)
		if err != nil {
			return nil, err
		}
		if rows[i], err = s.codec.Decode(encoded); err != nil {
			return nil, err
		}
	}
	store := bodies.NewStore(s.options.Dialect, spill.Limits{Bytes: bodyMemory})
	store.Load = func(digest string) error { return s.loadBody(store, digest) }
	return newHistory(rows, store, s.options), nil
}

func (s *Set) loadBody(store *bodies.Store, digest string) error {
	blob, isKept := s.bodies[digest]
	if !isKept {
		return s.tables.lacksBody(digest)
	}
	body, err := s.blobs.Get(blob)
	if err != nil {
		return err
	}
	return s.tables.addBody(store, &report.Body{SHA256: digest, Body: body})
}
