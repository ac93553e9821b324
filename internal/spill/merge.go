package spill

import (
	"bytes"
	"context"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"
)

const (
	// bytesPerFile is the memory that a merge reserves for each open file. A block is larger than
	// blockSize by at most one record, and a record can be 512 KiB.
	bytesPerFile = 512 << 10
	minFanIn     = 4
	maxReadAhead = 2 << 20
)

// A Cursor yields records in order. The zero Cursor is empty.
type Cursor struct {
	from  source
	temps []*tempFile
}

// Next moves to the next record, and reports whether there is one.
func (c *Cursor) Next() bool { return c.from != nil && c.from.next() }

// Record returns the current record.
func (c *Cursor) Record() *Record { return c.from.record() }

// Err returns the error, if any, that ended the records early.
func (c *Cursor) Err() error {
	if c.from == nil {
		return nil
	}
	return c.from.err()
}

// Close frees the cursor's memory and temporary file.
func (c *Cursor) Close() {
	for _, temp := range c.temps {
		temp.remove()
	}
	*c = Cursor{}
}

// Limits bound the memory of a sort or merge, and say where the excess goes.
type Limits struct {
	Bytes   int64
	TempDir string // "" for the system's
}

// Merge returns the records of the files that lie in the range. When there are
// more files than the limit can hold open, it first merges them into fewer.
func Merge(read ReadFunc, sorted []SortedFile, keys Range, limits Limits) (*Cursor, error) {
	return mergeAndRemove(nil, read, sorted, keys, limits)
}

// mergeAndRemove is Merge for files that lie in the temporary file input, which may be nil. It
// removes that file once the files have been read, or leaves that to the Cursor.
func mergeAndRemove(input *tempFile, read ReadFunc, sorted []SortedFile, keys Range, limits Limits) (*Cursor, error) {
	fanIn := max(int(limits.Bytes/bytesPerFile), minFanIn)
	readAhead := min(int(limits.Bytes)/2/max(min(len(sorted), fanIn), 1), maxReadAhead)
	if len(sorted) <= fanIn {
		merged, err := openMerger(read, sorted, keys, readAhead)
		if err != nil {
			input.remove()
			return nil, err
		}
		return &Cursor{from: merged, temps: []*tempFile{input}}, nil
	}
	temp := &tempFile{dir: limits.TempDir}
	fewer, err := mergeInto(NewWriter(temp, tempObject), read, slices.Chunk(sorted, fanIn), keys, readAhead)
	input.remove()
	if err != nil {
		temp.remove()
		return nil, err
	}
	return mergeAndRemove(temp, temp.read, fewer, Range{}, limits)
}

// mergeInto writes each batch of files to w as one file.
func mergeInto(
	w *Writer, read ReadFunc, batches iter.Seq[[]SortedFile], keys Range, readAhead int,
) (sorted []SortedFile, err error) {
	for batch := range batches {
		merged, err := openMerger(read, batch, keys, readAhead)
		if err != nil {
			return nil, err
		}
		sortedFile, err := w.copyFile(merged)
		if err != nil {
			return nil, err
		}
		sorted = append(sorted, sortedFile...)
	}
	return sorted, nil
}

// A merger is a binary heap of sources, with the current record's at the top.
// container/heap would make two dynamic calls for each comparison.
type merger struct {
	heap    []heapItem
	started bool
	failure error
}

type heapItem struct {
	source
	current *Record
	rank    int // the source's position in the merge, which breaks ties
}

func (a *heapItem) before(b *heapItem) bool {
	if c := bytes.Compare(a.current.Group, b.current.Group); c != 0 {
		return c < 0
	}
	return a.current.Order < b.current.Order || (a.current.Order == b.current.Order && a.rank < b.rank)
}

// maxConcurrentOpens is how many files are opened at once. On S3, each takes two round trips.
const maxConcurrentOpens = 16

func openMerger(read ReadFunc, sorted []SortedFile, keys Range, readAhead int) (source, error) {
	sources := make([]source, len(sorted))
	opening, failed := errgroup.WithContext(context.Background())
	opening.SetLimit(maxConcurrentOpens)
	for i := 0; i < len(sorted) && failed.Err() == nil; i++ {
		opening.Go(func() error {
			r, err := openFile(read, sorted[i], keys, readAhead)
			if err != nil {
				return err
			}
			sources[i] = r
			return r.fetch()
		})
	}
	if err := opening.Wait(); err != nil {
		return nil, err
	}
	return newMerger(sources), nil
}

func newMerger(sources []source) source {
	if len(sources) == 1 {
		return sources[0]
	}
	m := new(merger)
	for rank, s := range sources {
		more := s.next()
		if more {
			m.heap = append(m.heap, heapItem{s, s.record(), rank})
		} else if s.err() != nil {
			return &merger{failure: s.err()}
		}
	}
	for i := len(m.heap)/2 - 1; i >= 0; i-- {
		m.siftDown(i)
	}
	return m
}

func (m *merger) record() *Record { return m.heap[0].current }
func (m *merger) err() error      { return m.failure }

func (m *merger) next() bool {
	if m.started && len(m.heap) > 0 {
		top := &m.heap[0]
		more := top.next()
		switch {
		case more:
			top.current = top.record()
		case top.err() != nil:
			m.failure = top.err()
			m.heap = nil
		default:
			*top = m.heap[len(m.heap)-1]
			m.heap = m.heap[:len(m.heap)-1]
		}
		m.siftDown(0)
	}
	m.started = true
	return len(m.heap) > 0
}

func (m *merger) siftDown(i int) {
	for child := 2*i + 1; child < len(m.heap); i, child = child, 2*child+1 {
		if child+1 < len(m.heap) && m.heap[child+1].before(&m.heap[child]) {
			child++
		}
		if !m.heap[child].before(&m.heap[i]) {
			return
		}
		m.heap[i], m.heap[child] = m.heap[child], m.heap[i]
	}
}
