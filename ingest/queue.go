package ingest

// An entry is a record or a fault that waits in the queue.
type entry struct {
	Capture // of a request, only Offset, Length and Info
	request request
	damage  *Damage

	alsoConcurrentTo []string

	kind       entryKind
	paired     bool
	isDoubtful bool  // the order of the records cannot tell which client it belongs to
	pos        int64 // the position up to which the stream must be checked before it can leave
	group      int64
	number     int64 // is Capture.RecordNumber
}

type entryKind uint8

const (
	captureEntry entryKind = iota
	requestEntry
	damageEntry
)

const (
	// pairWindow is how many entries apart a request and its response can be paired.
	pairWindow = 16
	// At most this many entries or bytes wait for one member's checksum.
	maxHeld      = 4096
	maxHeldBytes = 16 << 20
)

// A queue is a ring of entries in file order.
type queue struct {
	slots        []entry // their number is a power of two
	head, length int
	heldBytes    int // the memory of the entries that were added since one last left
}

func (q *queue) at(i int) *entry { return &q.slots[(q.head+i)&(len(q.slots)-1)] }

// push returns a new last entry, valid until the next push.
func (q *queue) push(kind entryKind, group int64) *entry {
	if q.length == len(q.slots) {
		grown := make([]entry, max(2*len(q.slots), 2*pairWindow))
		copy(grown[copy(grown, q.slots[q.head:]):], q.slots[:q.head])
		q.slots, q.head = grown, 0
	}
	e := q.at(q.length)
	q.length++
	e.kind, e.group, e.paired, e.damage, e.Kept = kind, group, false, nil, nil
	e.isDoubtful = false
	return e
}

// pop returns the first entry, valid until the next push.
func (q *queue) pop() *entry {
	if q.length < len(q.slots) {
		q.at(-1).Kept = nil // The entry that left before would otherwise keep this alive until its slot is reused.
	}
	e := q.at(0)
	q.head = (q.head + 1) & (len(q.slots) - 1)
	q.length, q.heldBytes = q.length-1, 0
	return e
}

// isReady reports whether the first entry can leave. It can once it and all the entries that it could be
// paired with have passed their checksums. isLast says that no more entries will come.
func (q *queue) isReady(checked int64, isLast bool) bool {
	if isLast {
		return q.length > 0 && q.at(0).pos <= checked
	}
	return q.length > pairWindow && q.at(pairWindow).pos <= checked
}

// isOverfull reports whether too many entries, or too many bytes, are waiting for a checksum.
func (q *queue) isOverfull(checked int64) bool {
	return (q.length > maxHeld || q.heldBytes > maxHeldBytes) && q.length > pairWindow && q.at(pairWindow).pos > checked
}

// firstPast returns the index of the first entry that ends after position pos.
func (q *queue) firstPast(pos int64) int {
	i := q.length
	for i > 0 && q.at(i-1).pos > pos {
		i--
	}
	return i
}

func (q *queue) reset() {
	if len(q.slots) > 2*pairWindow {
		q.slots = nil
	}
	for i := range q.slots {
		q.slots[i].Capture, q.slots[i].damage = Capture{}, nil
	}
	q.head, q.length, q.heldBytes = 0, 0, 0
}
