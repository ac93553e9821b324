package ingest

import (
	"errors"
	"slices"
	"time"

	"github.com/robotsaudit/robotsaudit/ingest/internal/record"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// ErrNoRecords is the error for a WACZ or a HAR that is read with a Watcher.
var ErrNoRecords = errors.New("it is a WACZ, a zip file or a HAR, and has no records of its own")

// A Watcher is told where every record of a WARC or ARC file lies, so that the file can be copied in parts. The file
// must be read whole, and not in pieces.
type Watcher interface {
	// Record is called for each record as soon as it is read, which may be before its checksum is known.
	Record(*Record)
	// Pair says that a request is that of a capture, and so gives none of its own. Both are numbers of records.
	Pair(request, capture int64)
}

// A Record is one of any type.
type Record struct {
	Number int64 // grows from record to record, as Capture.RecordNumber
	// Offset and Length are as in a Capture. Start and End count the file's uncompressed bytes.
	Offset, Length, Start, End int64

	IsInfo bool // it describes the file
	// IsWeb says that it gives a capture, or is the request of one, unless it is lost.
	IsWeb     bool
	IsDamaged bool // it is cut short, or its compressed member is corrupt
	Target    string
	ID        string
	// The rest is set only if the record is neither of the first two.
	Time  time.Time
	Links []string // the IDs of the records that it is concurrent to, refers to or continues
}

// beginWatched notes what the Watcher is to learn from a header, before reading the block overwrites it.
func (a *archive) beginWatched(h *record.Header) {
	r := &a.watched
	isWeb := h.Type != record.Other && (isWebTarget(h.Target) || len(record.SchemeOf(h.Target)) == 0)
	*r = Record{
		Number: a.numbered, IsInfo: h.IsInfo, IsWeb: isWeb, Target: string(h.Target), ID: string(h.ID), Links: r.Links[:0],
	}
	if r.IsInfo || r.IsWeb {
		return
	}
	date, _ := timetext.ParseDate(string(h.Date)) // An error leaves the zero time.
	r.Time = date.Instant()
	r.Links = append(r.Links, string(h.ConcurrentTo), string(h.RefersTo), string(h.SegmentOrigin))
	r.Links = slices.DeleteFunc(append(r.Links, h.AlsoConcurrentTo...), func(id string) bool { return id == "" })
}

func (a *archive) endWatched(ending record.Ending) {
	r := &a.watched
	r.Offset, r.Length, r.Start, r.End = ending.Offset, ending.Length, ending.Start, ending.Pos
	if !a.s.Codec().HasMembers() {
		r.Offset, r.Length = -1, -1
	}
	r.IsDamaged = ending.Fault.Lost || a.s.Damaged() && ending.Pos > a.s.Checked()
	a.opts.Watcher.Record(r)
}
