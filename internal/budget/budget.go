// Package budget shares out the memory that readers need for their large buffers: the window of zstd or
// xz, and the text of a long row. The size of those is known only once a file is being read, so the
// number of workers cannot allow for them.
//
// A reader asks before it allocates such a buffer, and waits while the others hold too much. It may
// ask again for more, so readers that each hold a part could all wait for one another. To prevent
// that, the reader that has held memory the longest never waits. It finishes, and the next takes its
// place. The total thus passes the budget by no more than what one reader needs.
package budget

import (
	"runtime"
	"slices"
	"sync"

	"github.com/robotsaudit/robotsaudit/internal/compression"
)

// A Budget is the memory for the large buffers of one process. It is safe for concurrent use.
type Budget struct {
	size, maxWindow int64

	mu       sync.Mutex
	released sync.Cond
	holders  []*claim // in the order in which they first got memory
	held     int64
	waiting  int
}

// A claim is what one reader holds.
type claim struct{ bytes int64 }

// New returns the budget of a process that may use so much memory. It is half of that, since the sorts
// take the rest. A reader that has the budget to itself may still use a window as large as all of it.
func New(memory int64) *Budget {
	b := &Budget{size: memory / 2, maxWindow: max(memory, compression.DefaultMaxWindow)}
	b.released.L = &b.mu
	return b
}

// Claim returns the limits for one reader, and a function to call when the reader is no longer used.
// Until then, the caller must not wait for another reader of this budget, which may be waiting for it.
// A nil Budget gives the default limits.
func (b *Budget) Claim() (limits compression.Limits, release func()) {
	if b == nil {
		return limits, func() {}
	}
	c := new(claim)
	limits = compression.Limits{MaxWindow: b.maxWindow, Reserve: func(total int64) { b.raise(c, total) }}
	return limits, func() { b.release(c) }
}

// raise waits until c can hold total bytes.
func (b *Budget) raise(c *claim, total int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	more := total - c.bytes
	if more <= 0 {
		return
	}
	for b.held+more > b.size && len(b.holders) > 0 && b.holders[0] != c {
		b.waiting++
		b.released.Wait()
		b.waiting--
	}
	if c.bytes == 0 {
		b.holders = append(b.holders, c)
	}
	c.bytes = total
	b.held += more
}

func (b *Budget) release(c *claim) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if c.bytes == 0 {
		return
	}
	if b.waiting > 0 {
		runtime.GC() // The next reader would otherwise allocate its buffer before this one's is freed.
	}
	b.holders = slices.DeleteFunc(b.holders, func(holder *claim) bool { return holder == c })
	b.held -= c.bytes
	c.bytes = 0
	b.released.Broadcast()
}
