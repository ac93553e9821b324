package spill

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sort"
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

// A runReader reads the part of one run that lies in a range.
type runReader struct {
	read                     ReadFunc
	object                   string
	keys                     Range
	readAhead, mostReadAhead int     // the first doubles, as far as the second
	blocks                   []block // those not yet decoded

	buffer  []byte // holds
	fetched []byte // the frames of the next blocks
	decoded []byte // holds
	rest    []byte // the block's unread records
	current Record
	failure error
}

func openRun(read ReadFunc, run Run, keys Range, readAhead int) (*runReader, error) {
	r := &runReader{read: read, object: run.Object, keys: keys, readAhead: readAhead, mostReadAhead: readAhead}
	frame := make([]byte, run.End-run.Footer)
	if err := read(run.Object, run.Footer, frame); err != nil {
		return nil, err
	}
	footer, err := decodeFrame(nil, frame)
	for offset := run.Start; err == nil && len(footer) > 0; {
		var b block
		size, n := binary.Uvarint(footer)
		if b.firstGroup, footer = cutSized(footer[max(n, 0):], 0); n <= 0 || b.firstGroup == nil {
			return nil, r.damaged(errMalformed)
		}
		b.offset, b.size = offset, int(size)
		offset += int64(size)
		r.blocks = append(r.blocks, b)
	}
	if err != nil {
		return nil, r.damaged(err)
	}
	r.keepBlocksInRange()
	return r, nil
}

var errMalformed = errors.New("malformed block")

func (r *runReader) damaged(cause error) error {
	return fmt.Errorf("work file %s is damaged (%w): delete its work folder and repeat the command", r.object, cause)
}

// cutSized cuts off a length, less bias, and that many bytes. It returns nil if it cannot.
func cutSized(data []byte, bias uint64) (field, rest []byte) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size-bias > uint64(len(data)-n) {
		return nil, nil
	}
	end := n + int(size-bias)
	return data[n:end:end], data[end:]
}

// keepBlocksInRange lets go of the rest of the footer, which may be far larger.
func (r *runReader) keepBlocksInRange() {
	end := sort.Search(len(r.blocks), func(i int) bool { return r.keys.endsBefore(r.blocks[i].firstGroup) })
	r.blocks = r.blocks[:end]
	r.blocks = slices.Clone(r.blocks[r.firstBlockWith(r.keys.From):])
	for i := range r.blocks {
		r.blocks[i].firstGroup = bytes.Clone(r.blocks[i].firstGroup)
	}
}

// firstBlockWith returns the first of the remaining blocks that may hold the group.
func (r *runReader) firstBlockWith(group []byte) int {
	after := sort.Search(len(r.blocks), func(i int) bool { return bytes.Compare(r.blocks[i].firstGroup, group) >= 0 })
	return max(after-1, 0)
}

// skipTo passes over all groups before this one, reading as few blocks as it can.
func (r *runReader) skipTo(group []byte) {
	r.keys.From = group
	if len(r.blocks) == 0 || bytes.Compare(r.blocks[0].firstGroup, group) >= 0 {
		return
	}
	skipped := r.firstBlockWith(group)
	distance := int(r.blocks[skipped].offset - r.blocks[0].offset)
	if distance > len(r.fetched)+r.readAhead { // the groups are far apart
		r.readAhead = blockSize
	}
	r.fetched = r.fetched[min(len(r.fetched), distance):]
	r.blocks, r.rest = r.blocks[skipped:], nil
}

func (r *runReader) record() *Record { return &r.current }
func (r *runReader) err() error      { return r.failure }

func (r *runReader) next() bool {
	for len(r.rest) > 0 || r.nextBlock() {
		newGroup := r.rest[0] != 0
		if !r.cutRecord(newGroup) {
			r.failure = r.damaged(errMalformed)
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
	r.blocks, r.rest, r.buffer, r.fetched, r.decoded = nil, nil, nil, nil, nil
	return false
}

func (r *runReader) cutRecord(newGroup bool) bool {
	if newGroup {
		r.current.Order = 0
		r.current.Group, r.rest = cutSized(r.rest, 1)
	} else {
		r.rest = r.rest[1:]
	}
	step, n := binary.Uvarint(r.rest)
	if n <= 0 {
		return false
	}
	r.current.Order += step
	r.current.Value, r.rest = cutSized(r.rest[n:], 0)
	return r.current.Value != nil
}

// fetch reads ahead, unless the next block is at hand or there is none.
func (r *runReader) fetch() error {
	if len(r.blocks) == 0 || len(r.fetched) > 0 {
		return nil
	}
	size := r.blocks[0].size
	for i := 1; i < len(r.blocks) && size+r.blocks[i].size <= r.readAhead; i++ {
		size += r.blocks[i].size
	}
	r.readAhead = min(2*r.readAhead, r.mostReadAhead)
	r.buffer = slices.Grow(r.buffer[:0], size)[:size]
	r.fetched = r.buffer
	return r.read(r.object, r.blocks[0].offset, r.buffer)
}

func (r *runReader) nextBlock() bool {
	if r.failure = r.fetch(); r.failure != nil || len(r.blocks) == 0 {
		return false
	}
	size := r.blocks[0].size
	var err error
	if r.decoded, err = decodeFrame(r.decoded, r.fetched[:size]); err != nil {
		r.failure = r.damaged(err)
		return false
	}
	r.blocks, r.fetched, r.rest = r.blocks[1:], r.fetched[size:], r.decoded
	return len(r.rest) > 0
}

// probeReadAhead is what a probe grows to while it finds little to skip.
const probeReadAhead = 8 << 20

// Probe visits the records of one run whose groups are among the sorted groups,
// or all its records if groups is nil. It reads only the blocks that it needs.
func Probe(read ReadFunc, run Run, groups [][]byte, visit func(*Record) error) error {
	r, err := openRun(read, run, Range{}, probeReadAhead)
	if err != nil {
		return err
	}
	r.readAhead = blockSize
	all := groups == nil
	if len(groups) > 0 {
		r.skipTo(groups[0])
	}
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
