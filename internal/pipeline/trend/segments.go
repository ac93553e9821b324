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
)

// A segmentation is a value of --by. It puts each site into one bucket. Differences are kept by bucket, and are
// added to every segment that holds the bucket only at the end, so that nested segments cost no more than others.
type segmentation struct {
	ranks  []int64 // ascending
	byTLD  bool
	column string
}

func parseBy(text string) (segmentation, error) {
	if strings.EqualFold(text, "tld") {
		return segmentation{byTLD: true}, nil
	}
	kind, numbers, _ := strings.Cut(text, ":")
	if !strings.EqualFold(kind, "rank") {
		return segmentation{column: text}, nil
	}
	var ranks []int64
	for number := range strings.SplitSeq(numbers, ",") {
		rank, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64)
		if err != nil || rank < 1 || number[0] == '0' {
			return segmentation{}, usage.Errorf("--by %q does not list ranks; write it like rank:1000,10000", text)
		}
		ranks = append(ranks, rank)
	}
	slices.Sort(ranks)
	return segmentation{ranks: slices.Compact(ranks)}, nil
}

func topSegment(rank int64) string { return "top " + strconv.FormatInt(rank, 10) }

// bucketOf returns the smallest segment that holds the site, or "" if only allSites does.
func (s *segmentation) bucketOf(site *sitelist.Row) string {
	switch {
	case s.byTLD:
		if _, err := netip.ParseAddr(strings.Trim(site.Site, "[]")); err == nil {
			return noValue
		}
		return segmentNamed("tld", site.Site[strings.LastIndexByte(site.Site, '.')+1:])
	case s.column != "":
		return segmentNamed(s.column, site.Label)
	}
	i, _ := slices.BinarySearch(s.ranks, site.Rank)
	if site.Rank < 1 || i == len(s.ranks) {
		return ""
	}
	return topSegment(s.ranks[i])
}

// segmentNamed returns the segment of a value, which must not pass for the segment of all sites.
func segmentNamed(by, value string) string {
	if value == allSites {
		return by + " " + allSites
	}
	return cmp.Or(value, noValue)
}

// fixedSegments returns the segments that have rows even if they hold no site, in the order of their rows.
func (s *segmentation) fixedSegments() []string {
	names := []string{allSites}
	for _, rank := range s.ranks {
		names = append(names, topSegment(rank))
	}
	return names
}

// segmentsOf returns the segments that hold a bucket.
func (s *segmentation) segmentsOf(bucket string) []string {
	if bucket == "" {
		return []string{allSites}
	}
	if s.ranks == nil {
		return []string{allSites, bucket}
	}
	fixed := s.fixedSegments()
	return append([]string{allSites}, fixed[slices.Index(fixed, bucket):]...)
}
