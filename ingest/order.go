package ingest

import (
	"bytes"
	"slices"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// Where no WARC-Concurrent-To links a request to its response, the order of the records must do so.
// That is safe when the records of a group alternate, as nearly all do. It is not when requests for one
// URL overlap, or a record is missing:
//
//	request by A | request by B | response | response
//	request by A | response | request by B
//
// WARC-Date then decides, if just one request and one response share it. If it does not, the records
// are still paired in order, so that no attempt counts twice. But if the requests came from different
// clients, the responses are not told who asked, since a guess could accuse the wrong one.

// pairedByOrder returns the partner of the first entry, which no link names, or nil if it has none.
func (q *queue) pairedByOrder() *entry {
	var room [pairWindow + 1]*entry
	group := q.unlinkedGroup(room[:0])
	first := q.at(0)
	if len(group) < 2 {
		q.doubtLaterResponses(first)
		return nil
	}
	if alternates(group) && (len(group)%2 == 0 || len(group) == len(room)) {
		return group[1]
	}
	for _, e := range group {
		partner := onlyPartnerByDate(e, group)
		if partner != nil && e == first {
			return partner
		}
		if partner != nil && len(group) == 3 {
			return nil // The other two belong together.
		}
	}
	if hasSeveralClients(group) {
		for _, e := range group {
			e.isDoubtful = true
		}
	}
	// If the first entry's kind starts with more records than the other has, the earliest have no partner.
	otherAt := slices.IndexFunc(group, func(e *entry) bool { return e.kind != first.kind })
	if otherAt < 0 || otherAt > countKind(group, group[otherAt].kind) {
		return nil
	}
	return group[otherAt]
}

// unlinkedGroup appends the first entry, and those of its group that are free to be paired by order.
func (q *queue) unlinkedGroup(group []*entry) []*entry {
	first := q.at(0)
	if first.kind == captureEntry && (first.Type == Conversion || first.URL == "") {
		return group
	}
	group = append(group, first)
	for i := 1; i < min(q.length, pairWindow+1) && q.at(i).group == first.group; i++ {
		e := q.at(i)
		if e.isFree() && hasSameTarget(e, first) && !q.isLinked(i) {
			group = append(group, e)
		}
	}
	return group
}

// doubtLaterResponses is called for an entry that found no partner. If it is a request, a response
// further on that has its target and date may be its own, even if another request stands next to that.
func (q *queue) doubtLaterResponses(request *entry) {
	for i := 1; i < min(q.length, pairWindow+1) && request.kind == requestEntry; i++ {
		e := q.at(i)
		if e.kind == captureEntry && hasSameTarget(e, request) && hasSameDate(e, request) {
			e.isDoubtful = true
		}
	}
}

func alternates(group []*entry) bool {
	for i := 1; i < len(group); i++ {
		if group[i].kind == group[i-1].kind {
			return false
		}
	}
	return true
}

func countKind(group []*entry, kind entryKind) (count int) {
	for _, e := range group {
		if e.kind == kind {
			count++
		}
	}
	return count
}

// onlyPartnerByDate returns the one other entry that has e's date, if that is of the other kind.
func onlyPartnerByDate(e *entry, group []*entry) (partner *entry) {
	for _, other := range group {
		if other == e || !hasSameDate(other, e) {
			continue
		}
		if partner != nil || other.kind == e.kind {
			return nil
		}
		partner = other
	}
	return partner
}

func hasSeveralClients(group []*entry) bool {
	var previous *entry
	for _, e := range group {
		if e.kind != requestEntry {
			continue
		}
		if previous != nil && !bytes.Equal(e.request.userAgent(), previous.request.userAgent()) {
			return true
		}
		previous = e
	}
	return false
}

func hasSameTarget(a, b *entry) bool {
	if a.kind == requestEntry {
		a, b = b, a
	}
	switch {
	case a.kind == requestEntry:
		return bytes.Equal(a.request.target(), b.request.target())
	case b.kind == requestEntry:
		return a.URL == string(b.request.target())
	}
	return a.URL == b.URL
}

func hasSameDate(a, b *entry) bool { return a.date().Equal(b.date()) }

func (e *entry) date() time.Time {
	if e.kind != requestEntry {
		return e.Time
	}
	date, _ := timetext.ParseDate(string(e.request.date())) // An error leaves the zero time.
	return date.Instant()
}
