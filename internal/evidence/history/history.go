package history

import (
	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/report"
)

// A History is an origin's timeline, made again from its rows.
type History struct {
	*analyze.Timeline
	Origin string
	Bodies *bodies.Store
	// All holds every row of the origin, even those that judge nothing.
	All      []*report.Fetch
	ByID     map[string]*report.Fetch
	Rows     []*report.Fetch        // in step with the timeline's Fetches
	Indexes  map[*analyze.Fetch]int // of each among those
	BadTimes int                    // fetches that judge nothing, because their time cannot be read
}

func newHistory(origin string, rows []*report.Fetch, store *bodies.Store, options analyze.Options) *History {
	h := &History{
		Origin: origin, All: rows, Bodies: store, ByID: map[string]*report.Fetch{}, Indexes: map[*analyze.Fetch]int{},
	}
	fetches := make([]analyze.Fetch, len(rows))
	for i, row := range rows {
		fetches[i], h.ByID[row.RobotsID] = row.ForJudging(), row
		if row.BodySHA256 != "" {
			fetches[i].Rules = store.Named(row.BodySHA256)
		}
		if fetches[i].BadTime {
			h.BadTimes++
		}
	}
	h.Timeline = analyze.NewTimeline(fetches, options)
	for i, fetch := range h.Fetches() {
		h.Indexes[fetch], h.Rows = i, append(h.Rows, h.ByID[fetch.ID])
	}
	return h
}
