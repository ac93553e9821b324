package ingest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
)

// A Reader reads the captures of one input.
type Reader struct {
	r      io.Reader
	opts   Options
	input  input
	counts Counts
	err    error // the final error, which every later call of Next returns
}

// An input is an archive, a WACZ, a log or a URL table, with the contract of Reader.
type input interface {
	next() (*Capture, error)
	span() (start, end int64)
	close() error
}

// Counts say what a Reader has read. The counts of an input's pieces add up to those of the whole.
type Counts struct {
	Records      int64 // of any type, or the rows of a table or log
	OtherTargets int64 // records that would be captures but for their scheme, such as dns:
	NoRequest    int64 // lines of a log that record no request for a URL, such as a timeout
	// Columns names the columns that were chosen in a table, by what each is read for: "url", "time" and so on.
	Columns map[string]string
}

// NewReader returns a Reader of r, which may hold any of the formats.
//
// If r cannot seek, recovery from damage reaches back only 4 MiB, a WACZ is first
// copied to a temporary file, and the records of a large gzip member are returned
// before its checksum is known.
func NewReader(r io.Reader, opts Options) *Reader {
	return &Reader{r: r, opts: opts}
}

// Next returns the next capture, which is valid until the next call; its strings stay valid.
//
// The error is io.EOF at the end. After a *Damage, reading can go on. Any other
// error is final: the source's own, one that wraps ErrNotInput, or a table's.
func (r *Reader) Next() (*Capture, error) {
	if r.input == nil && r.err == nil {
		r.input, r.err = r.open()
	}
	if r.err != nil {
		return nil, r.err
	}
	c, err := r.input.next()
	if err != nil && !errors.As(err, new(*Damage)) {
		r.err = err
	}
	if c != nil && r.opts.URLsOnly {
		c.BadTime = false
	}
	return c, err
}

func (r *Reader) open() (input, error) {
	source := stream.NewSource(r.r)
	if r.opts.Piece != (Piece{}) && !source.Seekable() {
		return nil, fmt.Errorf("%s: only an input that can seek can be read in pieces", r.opts.Name)
	}
	in, err := openInput(source, r.opts, &r.counts, func(table io.Reader) (input, error) {
		return newTableReader(table, r.opts, &r.counts)
	})
	if _, isArchive := in.(*archive); err == nil && r.opts.Watcher != nil && !isArchive {
		return in, ErrNoRecords
	}
	return in, err
}

// Span returns the offsets between which the Reader read. It is known after io.EOF.
func (r *Reader) Span() (start, end int64) {
	if r.input == nil {
		return 0, 0
	}
	return r.input.span()
}

// SpanInfo returns the warcinfo that the Reader took to be in force at each end of its Span.
// It returns nil for an input that cannot hold one there.
func (r *Reader) SpanInfo() (start, end *ArchiveInfo) {
	if a, ok := r.input.(*archive); ok {
		return a.startInfo, a.info
	}
	return nil, nil
}

// Counts returns the counts so far.
func (r *Reader) Counts() Counts { return r.counts }

// Close frees the Reader's buffers for the next one. It does not close the source.
func (r *Reader) Close() error {
	wasClosed := errors.Is(r.err, fs.ErrClosed)
	r.err = fs.ErrClosed
	if r.input == nil || wasClosed {
		return nil
	}
	return r.input.close()
}
