package stream

import (
	"bytes"
	"errors"
	"io"

	"github.com/robotsaudit/robotsaudit/ingest/internal/inflate"
)

// A file is a buffered source in which one can move about.
type file struct {
	in       inflate.Input
	source   *Source
	origin   int64 // where reading began
	furthest int64
	wasted   int64 // bytes that were read again in search of a record
	err      error // the source's own first error
}

// Going back over damage may cost this many times the bytes read, plus a grant.
// That keeps recovery linear in a file of false starts.
const (
	wasteFactor = 8
	wasteGrant  = 16 << 20
)

func (f *file) setSource(source *Source) {
	f.source, f.origin, f.furthest, f.wasted, f.err = source, 0, 0, 0, nil
	f.in.Reset(source, 0)
}

// peek is Input.Peek with the source's error put aside.
func (f *file) peek(n int) []byte {
	data, err := f.in.Peek(n)
	if err != nil {
		f.fail(err)
	}
	return data
}

// fail keeps err if it is the source's own.
func (f *file) fail(err error) {
	if f.err == nil && err != io.EOF { //nolint:errorlint // A failure that wraps io.EOF is not the end.
		f.err = err
	}
}

// moveTo goes to offset, or reports that the source cannot go back so far.
func (f *file) moveTo(offset int64) bool {
	if f.in.Rewind(offset) {
		return true
	}
	if ahead := offset - f.in.Offset(); ahead > 0 && ahead <= int64(len(f.peek(0))) {
		f.in.Discard(int(ahead))
		return true
	}
	if _, err := f.source.Seek(offset, io.SeekStart); err != nil {
		if !errors.Is(err, errTooFarBack) {
			f.fail(err)
		}
		return false
	}
	f.in.Reset(f.source, offset)
	return true
}

// retreat is moveTo for a search that starts over. It refuses once too much has been read twice.
func (f *file) retreat(offset int64) bool {
	at := f.in.Offset()
	f.furthest = max(f.furthest, at)
	cost := max(at-offset, 0)
	if f.wasted+cost > wasteFactor*(f.furthest-f.origin)+wasteGrant || !f.moveTo(offset) {
		return false
	}
	f.wasted += cost
	return true
}

// bytesAt goes to from and returns the bytes up to to, as far as they can be had.
func (f *file) bytesAt(from, to int64) []byte {
	if to <= from || !f.moveTo(from) {
		return nil
	}
	data := f.peek(int(to - from))
	return data[:min(len(data), int(to-from))]
}

// find advances to the next magic that starts before limit, and reports whether there is one.
func (f *file) find(magic string, limit int64) bool {
	for f.in.Offset() < limit {
		data := f.peek(len(magic))
		if len(data) < len(magic) {
			f.in.Discard(len(data))
			return false
		}
		if i := bytes.Index(data, []byte(magic)); i >= 0 {
			f.in.Discard(i)
			return f.in.Offset() < limit
		}
		f.in.Discard(len(data) - len(magic) + 1)
	}
	return false
}
