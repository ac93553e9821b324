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
	All  []*report.Fetch
	ByID map[string]*report.Fetch
	// Rows are those of the timeline's Fetches, in their order, and Judging gives each one's fetch.
	Rows     []*report.Fetch
	Judging  map[*report.Fetch]*analyze.Fetch
	BadTimes int // fetches that judge nothing, because their time cannot be read

	options analyze.Options
	before  *analyze.Timeline // is made when JudgeAsBefore needs it
}

func newHistory(origin string, rows []*report.Fetch, store *bodies.Store, options analyze.Options) *History {
	h := &History{
		Origin: origin, All: rows, Bodies: store, ByID: map[string]*report.Fetch{},
		Judging: map[*report.Fetch]*analyze.Fetch{}, options: options,
	}
	fetches := h.fetches()
	for i, row := range rows {
		h.ByID[row.RobotsID] = row
		if fetches[i].BadTime {
			h.BadTimes++
		}
	}
	h.Timeline = analyze.NewTimeline(fetches, options)
	for _, fetch := range h.Fetches() {
		row := h.ByID[fetch.ID]
		h.Judging[row], h.Rows = fetch, append(h.Rows, row)
	}
	return h
}

// fetches returns all the rows as the judge takes them.
func (h *History) fetches() []analyze.Fetch {
	fetches := make([]analyze.Fetch, len(h.All))
	for i, row := range h.All {
		fetches[i] = row.ForJudging()
		if row.BodySHA256 != "" {
			fetches[i].Rules = h.Bodies.Named(row.BodySHA256)
		}
	}
	return fetches
}
