package evaluate

import (
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// A capture is the one that is being judged, with what the records just before it say of it.
type capture struct {
	record.Capture
	judged     analyze.Capture       // the same, as the judge takes it
	pageCopies []analyze.Declaration // archived copies of its page, in order of time
	from       *sender               // takes the place of Sender, which a record may leave out
	judgements []judgement           // by class, from the first agent that it concerns
	order      uint64                // of its record
	// isDuplicate says that an earlier input holds the same record of an archive.
	isDuplicate bool
}

// A captureReader decodes one origin's records of the captures stream.
type captureReader struct {
	decoder record.CaptureDecoder

	hops         map[hopKey]bool
	lastHopOrder uint64
	pages        []analyze.Declaration
	pagesOrder   uint64
}

type hopKey struct {
	url   string
	order uint64
}

func (r *captureReader) reset() { r.hops, r.pages = nil, nil }

// read decodes a record into c. It reports false for one that only describes the captures after it.
func (r *captureReader) read(c *capture, from *spill.Record, origin string) bool {
	if from.Order > r.lastHopOrder+1 {
		r.hops = nil // their captures have gone by
	}
	switch record.KindOf(from.Value) {
	case record.KindHop:
		r.addHop(record.DecodeHop(from.Value), from.Order)
		return false
	case record.KindPage:
		r.addPage(record.DecodePage(from.Value), from.Order)
		return false
	}
	r.decoder.Decode(&c.Capture, from.Value, record.Key{Origin: origin, Order: from.Order})
	// Setting the fields one by one spares copying a literal, which is slow for so large a struct.
	j := &c.judged
	*j = analyze.Capture{}
	j.URL, j.Time, j.TimePrecision, j.BadTime = c.Path, c.Time, c.TimePrecision, c.BadTime
	j.Status, j.Statements, j.Input = c.Status, c.Statements, c.InputKind()
	j.Method, j.NotSent, j.StartedBefore, j.Address = c.Method, c.NotSent, c.StartedBefore, c.Address
	j.IsHop = r.hops != nil && c.CanBeHop() && r.hops[hopKey{c.URL, record.OrderOf(c.Time)}]
	c.order, c.pageCopies = from.Order, nil
	if r.pages != nil && record.PageOrder(c.Path) == r.pagesOrder {
		c.pageCopies = r.pages
	}
	return true
}

func (r *captureReader) addHop(hop record.Hop, order uint64) {
	if r.hops == nil {
		r.hops = map[hopKey]bool{}
	}
	r.hops[hopKey{hop.URL, record.OrderOf(hop.Time)}] = true
	r.lastHopOrder = order
}

func (r *captureReader) addPage(page record.Page, order uint64) {
	if order != r.pagesOrder {
		r.pages, r.pagesOrder = nil, order
	}
	// Copies mostly come in order of time, so the search starts at the end.
	at := len(r.pages)
	for at > 0 && r.pages[at-1].Time.After(page.Time) {
		at--
	}
	statements := func(string) []analyze.Statement { return page.Statements }
	r.pages = slices.Insert(r.pages, at, analyze.Declaration{Time: page.Time, Statements: statements})
}
