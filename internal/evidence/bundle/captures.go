package bundle

import (
	"cmp"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/report"
)

// The values of the note column, which says why a capture has no record in the bundle.
const (
	noteNoRecord = "no record: it is a row of a log, a table or a HAR"
	noteLeftOut  = "record left out: its verdict rests on records that the bundle cannot hold"
)

// writeCaptures writes the list of the selected captures, each with its record's digest or why it has none.
func (b *builder) writeCaptures() (err error) {
	digests, err := b.digests.sorted()
	if err != nil {
		return err
	}
	defer closeInto(&err, digests)
	list, err := createList(b.path(findingsFile), new(listedCapture).cells())
	if err != nil {
		return err
	}
	defer closeInto(&err, list)
	origins := historyCache{set: b.histories}
	defer origins.close()
	var number int
	for row, err := range b.selection.rows() {
		if err = cmp.Or(err, b.ctx.Err()); err != nil {
			return err
		}
		h, err := origins.get(rulesOrigin(row))
		if err != nil {
			return err
		}
		listed := listedCaptureOf(row)
		if fetch := h.byID[row.RobotsID]; fetch != nil {
			listed.RobotsSHA256 = fetch.BodySHA256
		}
		switch number++; {
		case digests.valid && digests.order == uint64(number):
			listed.RecordSHA256 = *digests.value
			digests.next()
		case b.leftOut[number]:
			listed.Note = noteLeftOut
		default:
			listed.Note = noteNoRecord
		}
		if err := list.write(listed.cells()); err != nil {
			return err
		}
	}
	return nil
}

// maxCachedHistories is how many origins a site has. With --match, one origin's captures may cite each in turn.
const maxCachedHistories = 4

// A historyCache holds the histories of the last few origins.
type historyCache struct {
	set    *history.Set
	recent []*originHistory // in the order that they were read
}

type originHistory struct {
	*history.History
	origin string
	byID   map[string]*report.Fetch
}

// get returns an origin's history. It is valid until the next call.
func (c *historyCache) get(origin string) (*originHistory, error) {
	for _, h := range c.recent {
		if h.origin == origin {
			return h, nil
		}
	}
	if len(c.recent) == maxCachedHistories {
		c.recent[0].Bodies.Close()
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	read, err := c.set.Read(originOf(origin))
	if err != nil {
		return nil, err
	}
	h := &originHistory{read, origin, map[string]*report.Fetch{}}
	for _, row := range h.All {
		h.byID[row.RobotsID] = row
	}
	c.recent = append(c.recent, h)
	return h, nil
}

func (c *historyCache) close() {
	for _, h := range c.recent {
		h.Bodies.Close()
	}
}
