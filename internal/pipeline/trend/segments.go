package trend

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/sitelist"
)

const (
	allSites = "all"
	// noValue is the segment of the sites whose column is empty, or which are addresses and so have no TLD.
	noValue = "(none)"

	byRank, byTLD = "rank", "tld"
)

// segmentations are the values of --by. Each puts a site into one bucket. Differences are kept by bucket, and are
// added to every segment that holds the bucket only at the end, so that nested segments cost no more than others.
type segmentations struct {
	names   []string // byRank, byTLD or a column, each once, in the order given
	ranks   []int64  // ascending
	columns []string // those of the names that are columns
}

// A bucket is a value of one segmentation. The value is "" for the sites that it puts in no segment.
type bucket struct {
	by    int // an index into the names
	value string
}

func parseBy(values []string) (s segmentations, _ error) {
	for _, text := range values {
		kind, numbers, _ := strings.Cut(text, ":")
		name := text
		switch {
		case strings.EqualFold(text, byTLD):
			name = byTLD
		case strings.EqualFold(kind, byRank):
			name = byRank
			if !s.addRanks(numbers) {
				return s, usage.Errorf("--by %q does not list ranks; write it like rank:1000,10000", text)
			}
		}
		if name == "" || slices.ContainsFunc(s.names, func(n string) bool { return strings.EqualFold(n, name) }) {
			continue
		}
		s.names = append(s.names, name)
		if name != byRank && name != byTLD {
			s.columns = append(s.columns, name)
		}
	}
	return s, nil
}

func (s *segmentations) addRanks(numbers string) (ok bool) {
	for number := range strings.SplitSeq(numbers, ",") {
		rank, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
		if err != nil || rank < 1 || number[0] == '0' {
			return false
		}
		s.ranks = append(s.ranks, rank)
	}
	slices.Sort(s.ranks)
	s.ranks = slices.Compact(s.ranks)
	return true
}

func topSegment(rank int64) string { return "top " + strconv.FormatInt(rank, 10) }

// bucketOf returns the smallest segment of a segmentation that holds the site. Segmentation 0 always exists,
// since its buckets also make up the segment of all sites.
func (s *segmentations) bucketOf(by int, site *sitelist.Row) bucket {
	if len(s.names) == 0 {
		return bucket{}
	}
	switch name := s.names[by]; name {
	case byRank:
		i, _ := slices.BinarySearch(s.ranks, site.Rank)
		if site.Rank < 1 || i == len(s.ranks) {
			return bucket{by, ""}
		}
		return bucket{by, topSegment(s.ranks[i])}
	case byTLD:
		if _, err := netip.ParseAddr(strings.Trim(site.Site, "[]")); err == nil {
			return bucket{by, noValue}
		}
		return bucket{by, site.Site[strings.LastIndexByte(site.Site, '.')+1:]}
	default:
		return bucket{by, cmp.Or(site.Labels[slices.Index(s.columns, name)], noValue)}
	}
}

// rankBuckets returns those of --by rank, the smallest first. They have rows even if they hold no site.
func (s *segmentations) rankBuckets() (buckets []bucket) {
	for _, rank := range s.ranks {
		buckets = append(buckets, bucket{slices.Index(s.names, byRank), topSegment(rank)})
	}
	return buckets
}

// segmentsOf returns the segments that hold a bucket, each as its largest bucket.
func (s *segmentations) segmentsOf(b bucket) []bucket {
	switch {
	case b.value == "":
		return nil
	case s.names[b.by] != byRank:
		return []bucket{b}
	}
	nested := s.rankBuckets()
	return nested[slices.Index(nested, b):]
}

// nameSegments names the segments, and puts them in the order of their rows. A value that would pass for another
// segment gets its column's name in front.
func (s *segmentations) nameSegments(segments []*segment) {
	uses := map[string]int{allSites: 1}
	for _, segment := range segments {
		uses[segment.value]++
	}
	for _, segment := range segments {
		segment.name = segment.value
		if by := s.names[segment.by]; uses[segment.value] > 1 && by != byRank {
			segment.name = by + " " + segment.value
		}
	}
	slices.SortStableFunc(segments, func(a, b *segment) int {
		if a.by != b.by || s.names[a.by] == byRank {
			return cmp.Compare(a.by, b.by)
		}
		return cmp.Compare(a.name, b.name)
	})
}
