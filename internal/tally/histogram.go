package tally

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day

	maxBuckets = 72
)

// bucketWidths are in seconds. Each is a multiple of the one before, so a narrow bucket always lies within one
// wider bucket. Past the last, widths grow tenfold.
var bucketWidths = []int64{1, 5, 15, minute, 5 * minute, 15 * minute,
	hour, 3 * hour, 6 * hour, day, week, 4 * week, 52 * week}

// A Histogram counts verdicts over time. It uses the narrowest width at which maxBuckets buckets cover every
// capture, and widens its buckets as captures arrive. The result does not depend on the order of the captures.
type Histogram struct {
	// First and Last are the extreme times seen, and Start is where the first
	// bucket starts, all in Unix seconds.
	First   int64
	Last    int64
	Start   int64
	Width   int64
	Buckets []Verdicts
}

func (h *Histogram) add(at int64, v Verdicts) {
	if at < h.First || at > h.Last || len(h.Buckets) == 0 {
		h.cover(at, at)
	}
	h.bucket(at).Add(v)
}

func (h *Histogram) bucket(at int64) *Verdicts { return &h.Buckets[(at-h.Start)/h.Width] }

func (h *Histogram) merge(other *Histogram) {
	if len(other.Buckets) > 0 {
		h.cover(other.First, other.Last)
		h.addBuckets(other)
	}
}

// addBuckets adds the buckets of other, which are no wider than h's and lie within them.
func (h *Histogram) addBuckets(other *Histogram) {
	for i, v := range other.Buckets {
		h.bucket(other.Start + int64(i)*other.Width).Add(v)
	}
}

// cover extends h to include the times from first to last, with wider buckets if necessary.
func (h *Histogram) cover(first, last int64) {
	if len(h.Buckets) > 0 {
		first = min(first, h.First)
		last = max(last, h.Last)
		if first >= h.Start && last < h.Start+h.Width*int64(len(h.Buckets)) {
			h.First, h.Last = first, last
			return
		}
	}
	width := bucketWidths[0]
	for next := 1; (last-roundDown(first, width))/width >= maxBuckets; next++ {
		if next < len(bucketWidths) {
			width = bucketWidths[next]
		} else {
			width *= 10
		}
	}
	old := *h
	start := roundDown(first, width)
	*h = Histogram{first, last, start, width, make([]Verdicts, (last-start)/width+1)}
	h.addBuckets(&old)
}

// roundDown returns the greatest multiple of width that is at most at, which may be negative.
func roundDown(at, width int64) int64 { return at - (at%width+width)%width }
