package sitelist

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A Set tells which origins a list covers. The nil Set covers all.
//
// It holds a sorted 64-bit hash of each site, and so takes 8 MB for a million. With a list of that length, the
// chance that an unlisted site passes for a listed one is one in 10^13.
type Set struct{ hashes []uint64 }

// ReadSet reads the rest of a list.
func ReadSet(r *Reader) (*Set, error) {
	var hashes []uint64
	err := r.Each(func(row Row) error {
		hashes = append(hashes, xxhash.Sum64String(row.Site))
		return nil
	})
	slices.Sort(hashes)
	return &Set{slices.Compact(hashes)}, err
}

// Covers reports whether the origin is one of a listed site.
func (s *Set) Covers(origin weburl.Origin) bool {
	if s == nil {
		return true
	}
	_, found := slices.BinarySearch(s.hashes, xxhash.Sum64String(origin.Site()))
	return found
}
