package ingest

import "slices"

// release takes the first entry out of the queue. A request that was paired gives nothing.
func (a *archive) release() (*Capture, *Damage) {
	a.queue.pairFirst()
	e := a.queue.pop()
	switch e.kind {
	case damageEntry:
		return nil, e.damage
	case requestEntry:
		if a.counts.addUserAgent(e.request.userAgent()); e.paired {
			return nil, nil
		}
		a.describeRequest(e)
		e.AtFileEdge = a.start == 0 && e.group <= 1 || a.endsFile && e.group == a.group
	case captureEntry:
		if e.paired {
			e.ConcurrentTo = ""
		}
	}
	return &e.Capture, nil
}

// pairFirst finds the other half of the first entry: by WARC-Concurrent-To, or else
// in a neighbour with the same target that has no such link to another.
func (q *queue) pairFirst() {
	e := q.at(0)
	if e.paired || e.kind == damageEntry {
		return
	}
	other := q.linkedTo(0)
	if other == nil {
		next := 1
		for next < min(q.length, pairWindow) && q.at(next).kind == damageEntry {
			next++
		}
		if next == q.length {
			return
		}
		other = q.at(next)
		request, response := halves(e, other)
		if request == nil || e.group != other.group || response.URL == "" ||
			string(request.request.target()) != response.URL || q.linkedTo(next) != nil {
			return
		}
	}
	e.paired, other.paired = true, true
}

// linkedTo returns a later entry that names entry i in WARC-Concurrent-To, or that it names.
func (q *queue) linkedTo(i int) *entry {
	e := q.at(i)
	for j := i + 1; j < min(q.length, pairWindow+1); j++ {
		request, response := halves(e, q.at(j))
		if request != nil && areLinked(request, response) {
			return q.at(j)
		}
	}
	return nil
}

func areLinked(request, response *entry) bool {
	id := request.request.id()
	return len(id) > 0 && (response.ConcurrentTo == string(id) ||
		slices.ContainsFunc(response.alsoConcurrentTo, func(link string) bool { return link == string(id) })) ||
		response.ID != "" && (response.ID == string(request.request.concurrentTo()) || slices.Contains(request.alsoConcurrentTo, response.ID))
}

// halves sorts two entries that could be paired, or returns nil.
func halves(a, b *entry) (request, response *entry) {
	if b.kind == requestEntry {
		a, b = b, a
	}
	if a.kind != requestEntry || b.kind != captureEntry || b.Type == Conversion || a.paired || b.paired {
		return nil, nil
	}
	return a, b
}
