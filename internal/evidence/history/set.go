package history

import (
	"cmp"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	// maxLookups is how many bodies or origins are sought one by one. Seeking one costs nearly as much as
	// reading its whole part, so after that all that may be asked for are read in one pass.
	maxLookups = 16
	// bodyMemory is what the bodies of a history may take, and their parsed files as much again.
	bodyMemory = 32 << 20
	// maxRecent is how many origins a site has. With --match, one origin's captures may cite each in turn.
	maxRecent = 4
)

// A Set gives the histories of some origins, in any order. It must be closed.
type Set struct {
	tables  Tables
	options analyze.Options
	recent  []*History // in the order that they were read

	blobs *spill.BlobStore
	codec *Codec[report.Fetch]
	// fetches has the rows of each origin. It is nil if they are sought one by one.
	fetches map[string][]spill.Blob
	// bodies has those that were read, by SHA-256, and cited those that the rows so far name.
	bodies  map[string]spill.Blob
	cited   map[string]bool
	lookups int
}

// NewSet returns a Set that reads each origin when it is asked for.
func NewSet(t Tables, options analyze.Options, tempDir string) *Set {
	return &Set{
		tables: t, options: options, blobs: spill.NewBlobStore(spill.Limits{Bytes: bodyMemory, TempDir: tempDir}),
		codec: NewCodec[report.Fetch](), bodies: map[string]spill.Blob{}, cited: map[string]bool{},
	}
}

// Close frees the temporary files. No history of the set may be used afterwards.
func (s *Set) Close() {
	for _, h := range s.recent {
		h.Bodies.Close()
	}
	s.blobs.Close()
}

// Err returns the first failure to load a body for a history that is still valid. No judgement
// may be trusted before this has been checked.
func (s *Set) Err() (err error) {
	for _, h := range s.recent {
		err = cmp.Or(err, h.Bodies.Err())
	}
	return err
}

// ReadAhead prepares for these origins. No other may then be asked for, unless it has no fetches.
func (s *Set) ReadAhead(origins map[string]bool) error {
	if len(origins) <= maxLookups {
		return nil
	}
	s.fetches = map[string][]spill.Blob{}
	var keys []string
	for origin := range origins {
		keys = append(keys, KeyOf(origin))
	}
	slices.Sort(keys)
	for _, part := range s.tables.Parts(report.Robots.Name()) {
		first, _ := slices.BinarySearch(keys, KeyOf(part.FirstOrigin))
		if first == len(keys) || keys[first] > KeyOf(part.LastOrigin) {
			continue
		}
		if err := s.readFetches(part, func(origin string) bool { return origins[origin] }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) readFetches(part report.File, isNeeded func(origin string) bool) error {
	for row, err := range report.Robots.SelectPart(s.tables.Folder, part, "origin", isNeeded) {
		if err != nil {
			return err
		}
		encoded, err := s.codec.Encode(s.keep(row))
		blob, putErr := s.blobs.Put(encoded)
		if err = cmp.Or(err, putErr); err != nil {
			return err
		}
		s.fetches[row.Origin] = append(s.fetches[row.Origin], blob)
	}
	return nil
}

// keep notes a row's body, and clears the columns that no history needs and that can be as large as that.
func (s *Set) keep(row *report.Fetch) *report.Fetch {
	s.cited[row.BodySHA256] = true
	row.Sitemaps, row.CleanParams = nil, nil
	return row
}

// Of returns the history of a value of the origin column. It stays valid while only its siblings are asked for.
func (s *Set) Of(origin string) (*History, error) {
	if i := slices.IndexFunc(s.recent, func(h *History) bool { return h.Origin == origin }); i >= 0 {
		return s.recent[i], nil
	}
	rows, err := s.rowsOf(origin)
	if err = cmp.Or(err, s.Err()); err != nil {
		return nil, err
	}
	if len(s.recent) == maxRecent {
		s.recent[0].Bodies.Close()
		s.recent = slices.Delete(s.recent, 0, 1)
	}
	store := bodies.NewStore(s.options.Dialect, spill.Limits{Bytes: bodyMemory})
	store.Load = func(digest string) error { return s.loadBody(store, origin, digest) }
	s.recent = append(s.recent, newHistory(origin, rows, store, s.options))
	return s.recent[len(s.recent)-1], nil
}

func (s *Set) rowsOf(origin string) (rows []*report.Fetch, _ error) {
	if s.fetches == nil {
		for row, err := range RowsOf(s.tables, report.Robots, OriginOf(origin)) {
			if err != nil {
				return nil, err
			}
			rows = append(rows, s.keep(row))
		}
	}
	for _, blob := range s.fetches[origin] {
		encoded, err := s.blobs.Get(blob)
		row, decodeErr := s.codec.Decode(encoded)
		if err = cmp.Or(err, decodeErr); err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (s *Set) loadBody(store *bodies.Store, origin, digest string) error {
	if _, isRead := s.bodies[digest]; !isRead {
		if err := s.readBodies(origin, digest); err != nil {
			return err
		}
	}
	blob, isRead := s.bodies[digest]
	if !isRead {
		return s.tables.Damaged("its bodies table lacks the robots.txt with SHA-256 %s", digest)
	}
	body, err := s.blobs.Get(blob)
	if version, _ := store.Add(body); err == nil && version.SHA256 != digest {
		return s.tables.Damaged("in its bodies table, the body with body_sha256 %s has another digest", digest)
	}
	return err
}

// readBodies reads one body of an origin, or all the cited ones of its part.
func (s *Set) readBodies(origin, digest string) error {
	robotsPart, _ := s.tables.PartOf(report.Robots.Name(), origin)
	part, exists := s.tables.Companion(robotsPart, report.Bodies.Name())
	if !exists {
		return nil
	}
	rows := report.Bodies.ReadPart(s.tables.Folder, part, report.Equal{Column: "body_sha256", Value: digest})
	if s.lookups++; s.lookups > maxLookups {
		rows = report.Bodies.SelectPart(s.tables.Folder, part, "body_sha256", func(d string) bool { return s.cited[d] })
	}
	for row, err := range rows {
		if err == nil {
			s.bodies[row.SHA256], err = s.blobs.Put(row.Body)
		}
		if err != nil || s.lookups <= maxLookups {
			return err
		}
	}
	return nil
}
