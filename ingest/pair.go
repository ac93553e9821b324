package ingest

import "slices"

// popEntry takes the first entry out of the queue, and returns its capture or its *Damage.
// It returns neither for a request that has been paired with a response.
func (a *archive) popEntry() (*Capture, error) {
	a.pairFirst()
	e := a.queue.pop()
	switch e.kind {
	case damageEntry:
		return nil, e.damage
	case requestEntry:
		if e.paired {
			return nil, nil
		}
		a.fillRequestCapture(e)
		e.AtFileEdge = a.start == 0 && e.group <= 1 || a.endsFile && e.group == a.group
	case captureEntry:
		if e.paired {
			e.ConcurrentTo = ""
		}
	}
	e.RecordNumber = e.number
	return &e.Capture, nil
}

// pairFirst pairs the first entry with its request or response. It prefers an entry that is linked to
// it by WARC-Concurrent-To, and otherwise goes by the order of the records.
func (a *archive) pairFirst() {
	q := &a.queue
	e := q.at(0)
	if e.paired || e.kind == damageEntry {
		return
	}
	other := q.linkedTo(0)
	isLinked := other != nil
	if !isLinked {
		other = q.pairedByOrder()
	}
	if other == nil {
		return
	}
	request, response := asPair(e, other)
	e.paired, other.paired = true, true
	if a.opts.Watcher != nil {
		a.opts.Watcher.Pair(request.number, response.number)
	}
	// Records that name others than each other may be halves of two pairs that lie far apart.
	namesOthers := response.ConcurrentTo != string(request.request.concurrentTo())
	if isLinked || !response.isDoubtful && !namesOthers {
		a.setRequestFields(&response.Capture, &request.request)
	}
}

// holdsOnlyLinkedPairs reports whether each entry that is still free is linked to its neighbour, as in
// most files. No record that is yet to be read can then be paired with any of them.
func (q *queue) holdsOnlyLinkedPairs() bool {
	for i := 0; i < q.length; i++ {
		if !q.at(i).isFree() {
			continue
		}
		if i+1 == q.length {
			return false
		}
		request, response := asPair(q.at(i), q.at(i+1))
		if request == nil || !areLinked(request, response) {
			return false
		}
		i++
	}
	return true
}

// isFree reports whether e is a request or a response that has not been paired.
func (e *entry) isFree() bool {
	return !e.paired && (e.kind == requestEntry || e.kind == captureEntry && e.Type != Conversion)
}

// isLinked reports whether WARC-Concurrent-To ties entry i to another in the window.
func (q *queue) isLinked(i int) bool {
	for j := range i {
		request, response := asPair(q.at(i), q.at(j))
		if request != nil && areLinked(request, response) {
			return true
		}
	}
	return q.linkedTo(i) != nil
}

// linkedTo returns a later entry that names entry i in WARC-Concurrent-To, or that it names.
func (q *queue) linkedTo(i int) *entry {
	e := q.at(i)
	for j := i + 1; j < min(q.length, pairWindow+1); j++ {
		request, response := asPair(e, q.at(j))
		if request != nil && areLinked(request, response) {
			return q.at(j)
		}
	}
	return nil
}

// areLinked reports whether either entry names the other in WARC-Concurrent-To.
func areLinked(request, response *entry) bool {
	id, link := request.request.id(), request.request.concurrentTo()
	isID := func(other string) bool { return other == string(id) }
	return len(id) > 0 && (isID(response.ConcurrentTo) || slices.ContainsFunc(response.alsoConcurrentTo, isID)) ||
		response.ID != "" && (response.ID == string(link) || slices.Contains(request.alsoConcurrentTo, response.ID))
}

// asPair returns two entries as a request and a response, or nil if they cannot be paired.
func asPair(a, b *entry) (request, response *entry) {
	if b.kind == requestEntry {
		a, b = b, a
	}
	if a.kind != requestEntry || b.kind != captureEntry || !a.isFree() || !b.isFree() {
		return nil, nil
	}
	return a, b
}
