package spill

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"
)

// A ReadFunc fills p from an object, starting at the offset. It may be called concurrently.
type ReadFunc func(object string, offset int64, p []byte) error

// A Range is the groups from From up to but not including To. A nil To has no end.
type Range struct {
	From, To []byte
}

func (r Range) endsBefore(group []byte) bool { return r.To != nil && bytes.Compare(group, r.To) >= 0 }

// A source yields sorted records.
type source interface {
	next() bool
	record() *Record
	err() error
}

type block struct {
	offset     int64
	size       int
	firstGroup []byte
}

// A fileReader reads the part of one file that lies in a range.
type fileReader struct {
	read   ReadFunc
	object string
	keys   Range
	blocks []block // the blocks in range that are not yet decoded

	readAhead      int // how many bytes the next fetch may read; it doubles with each fetch
	readAheadLimit int
	pool           *sync.Pool // of its readBuffers

	*readBuffers        // nil before the first fetch and after the last record
	fetched      []byte // the part of buffer that is not yet decoded
	rest         []byte // the part of decoded that is not yet read
	current      Record
	failure      error
}

type readBuffers struct {
	buffer  []byte // the bytes of the last fetch
	decoded []byte // the current block
}

// readBufferPool saves allocating and paging in new buffers for each file, since every stage reads every file.
var readBufferPool = sync.Pool{New: func() any { return new(readBuffers) }}

func openFile(read ReadFunc, sortedFile SortedFile, keys Range, readAhead int) (*fileReader, error) {
	r := &fileReader{read: read, object: sortedFile.Object, keys: keys, readAhead: readAhead, readAheadLimit: readAhead}
	r.pool = &readBufferPool
	frame := make([]byte, sortedFile.End-sortedFile.Footer)
	if err := read(sortedFile.Object, sortedFile.Footer, frame); err != nil {
		return nil, err
	}
	footer, err := decodeFrame(nil, frame)
	if err != nil {
		return nil, r.damaged(err)
	}
	for offset := sortedFile.Start; len(footer) > 0; {
		size, n := binary.Uvarint(footer)
		firstGroup, rest := cutLengthPrefixed(footer[max(n, 0):], 0)
		if n <= 0 || firstGroup == nil {
			return nil, r.damaged(errMalformed)
		}
		r.blocks = append(r.blocks, block{offset, int(size), firstGroup})
		offset += int64(size)
		footer = rest
	}
	r.keepBlocksInRange()
	return r, nil
}

var errMalformed = errors.New("malformed block")

func (r *fileReader) damaged(cause error) error {
	return fmt.Errorf("work file %s is damaged (%w): delete its work folder and repeat the command", r.object, cause)
}

// cutLengthPrefixed splits off a field that is preceded by a varint of its length plus bias. The
// field is nil if data is too short.
func cutLengthPrefixed(data []byte, bias uint64) (field, rest []byte) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size-bias > uint64(len(data)-n) {
		return nil, nil
	}
	end := n + int(size-bias)
	return data[n:end:end], data[end:]
}

// keepBlocksInRange drops the blocks outside r.keys. It copies those that remain, so that the
// footer, which may be far larger, can be freed.
func (r *fileReader) keepBlocksInRange() {
	end := sort.Search(len(r.blocks), func(i int) bool { return r.keys.endsBefore(r.blocks[i].firstGroup) })
	r.blocks = r.blocks[:end]
	r.blocks = slices.Clone(r.blocks[r.firstBlockWith(r.keys.From):])
	for i := range r.blocks {
		r.blocks[i].firstGroup = bytes.Clone(r.blocks[i].firstGroup)
	}
}

// firstBlockWith returns the first of the remaining blocks that may hold the group.
func (r *fileReader) firstBlockWith(group []byte) int {
	after := sort.Search(len(r.blocks), func(i int) bool { return bytes.Compare(r.blocks[i].firstGroup, group) >= 0 })
	return max(after-1, 0)
}

// skipTo passes over all groups before this one, reading as few blocks as it can.
func (r *fileReader) skipTo(group []byte) {
	r.keys.From = group
	if len(r.blocks) == 0 || bytes.Compare(r.blocks[0].firstGroup, group) >= 0 {
		return
	}
	skipped := r.firstBlockWith(group)
	distance := int(r.blocks[skipped].offset - r.blocks[0].offset)
	// Where the wanted groups are far apart, reading ahead would only fetch blocks to skip.
	if distance > len(r.fetched)+r.readAhead {
		r.readAhead = blockSize
	}
	r.fetched = r.fetched[min(len(r.fetched), distance):]
	r.blocks = r.blocks[skipped:]
	r.rest = nil
}

func (r *fileReader) record() *Record { return &r.current }
func (r *fileReader) err() error      { return r.failure }

func (r *fileReader) next() bool {
	for len(r.rest) > 0 || r.nextBlock() {
		newGroup := r.rest[0] != 0
		if err := r.decodeRecord(newGroup); err != nil {
			r.failure = r.damaged(err)
			break
		}
		if newGroup && r.keys.endsBefore(r.current.Group) {
			break
		}
		if r.keys.From == nil || bytes.Compare(r.current.Group, r.keys.From) >= 0 {
			r.keys.From = nil
			return true
		}
	}
	r.release()
	return false
}

// release ends the reading, and with it the current record.
func (r *fileReader) release() {
	// A larger buffer could take a later merge over its limit.
	if r.readBuffers != nil && (r.pool == &probeBufferPool || cap(r.buffer)+cap(r.decoded) <= bytesPerFile) {
		r.pool.Put(r.readBuffers)
	}
	r.blocks, r.rest, r.fetched, r.readBuffers = nil, nil, nil, nil
}

// decodeRecord moves the next record from r.rest to r.current.
func (r *fileReader) decodeRecord(newGroup bool) error {
	if newGroup {
		r.current.Order = 0
		r.current.Group, r.rest = cutLengthPrefixed(r.rest, 1)
	} else {
		r.rest = r.rest[1:]
	}
	step, n := binary.Uvarint(r.rest)
	if n <= 0 {
		return errMalformed
	}
	r.current.Order += step
	r.current.Value, r.rest = cutLengthPrefixed(r.rest[n:], 0)
	if r.current.Value == nil {
		return errMalformed
	}
	return nil
}

// fetch reads as many whole blocks as readAhead allows, and at least one. It does nothing if a
// fetched block is still waiting, or no block is left.
func (r *fileReader) fetch() error {
	if len(r.blocks) == 0 || len(r.fetched) > 0 {
		return nil
	}
	size := r.blocks[0].size
	for i := 1; i < len(r.blocks) && size+r.blocks[i].size <= r.readAhead; i++ {
		size += r.blocks[i].size
	}
	r.readAhead = min(2*r.readAhead, r.readAheadLimit)
	if r.readBuffers == nil {
		r.readBuffers = r.pool.Get().(*readBuffers)
	}
	r.buffer = slices.Grow(r.buffer[:0], size)[:size]
	r.fetched = r.buffer
	return r.read(r.object, r.blocks[0].offset, r.buffer)
}

func (r *fileReader) nextBlock() bool {
	r.failure = r.fetch()
	if r.failure != nil || len(r.blocks) == 0 {
		return false
	}
	size := r.blocks[0].size
	var err error
	if r.decoded, err = decodeFrame(r.decoded, r.fetched[:size]); err != nil {
		r.failure = r.damaged(err)
		return false
	}
	r.blocks = r.blocks[1:]
	r.fetched = r.fetched[size:]
	r.rest = r.decoded
	return len(r.rest) > 0
}

// probeBufferPool has the buffers of Probe, which grow as large as one read, and so must not go to a merge.
var probeBufferPool = sync.Pool{New: func() any { return new(readBuffers) }}

// Probe visits the records of one file whose groups are among the sorted groups,
// or all its records if groups is nil. It reads only the blocks that it needs.
func Probe(read ReadFunc, sortedFile SortedFile, groups [][]byte, visit func(*Record) error) error {
	var keys Range
	if len(groups) > 0 { // Nothing is read ahead beyond the last group.
		keys = Range{From: groups[0], To: append(slices.Clip(groups[len(groups)-1]), 0)}
	}
	r, err := openFile(read, sortedFile, keys, maxReadAhead)
	if err != nil {
		return err
	}
	defer r.release()
	r.readAhead, r.pool = blockSize, &probeBufferPool
	all := groups == nil
	for (all || len(groups) > 0) && r.next() {
		for len(groups) > 0 && bytes.Compare(groups[0], r.current.Group) < 0 {
			groups = groups[1:]
		}
		switch {
		case all || (len(groups) > 0 && bytes.Equal(groups[0], r.current.Group)):
			if err := visit(&r.current); err != nil {
				return err
			}
		case len(groups) > 0:
			r.skipTo(groups[0])
		}
	}
	return r.failure
}
