package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

const (
	// toEnd ends a range at the end of the file.
	toEnd = math.MaxInt64
	// overlapBytes are read again on resuming a file that has no strong ETag,
	// to notice a change that the headers do not show.
	overlapBytes = 256
)

// errBeyondEnd is the answer to a range that starts after the last byte.
var errBeyondEnd = errors.New("the range starts beyond the end of the file")

// A getFunc requests bytes [start, end) of a file, if it is still e.Version.
type getFunc func(ctx context.Context, e Entry, start, end int64) (*reply, error)

// A reply is what a server sent, which need not be the range that was asked for.
type reply struct {
	body     io.ReadCloser
	start    int64 // the offset of the body's first byte
	size     int64 // of the whole file; -1 when not stated
	version  string
	partial  bool // false where the server ignored Range
	unframed bool // only the closing of the connection ends the body, so a cut looks the same
}

// rangeHeader spells [start, end) as a Range header, whose last byte is included.
func rangeHeader(start, end int64) string {
	if end == toEnd {
		return fmt.Sprintf("bytes=%d-", start)
	}
	return fmt.Sprintf("bytes=%d-%d", start, end-1)
}

// setRange takes start and size from a Content-Range header such as
// "bytes 0-99/1000" or "bytes 0-99/*" (RFC 9110, 14.4).
func (r *reply) setRange(header string) error {
	span, size, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(header), "bytes "), "/")
	first, _, _ := strings.Cut(span, "-")
	var startErr, sizeErr error
	r.partial, r.size = true, -1
	if r.start, startErr = strconv.ParseInt(first, 10, 64); size != "*" {
		r.size, sizeErr = strconv.ParseInt(size, 10, 64)
	}
	if startErr != nil || sizeErr != nil || r.size < -1 {
		_ = r.body.Close()
		return fmt.Errorf("the server sent a part of the file with the unusable Content-Range %q", header)
	}
	return nil
}

func isStrongETag(version string) bool { return strings.HasPrefix(version, `"`) }

// A remoteFile is one version of a file on a server.
type remoteFile struct {
	Entry
	get   getFunc
	retry retryPolicy
}

// readAt is io.ReaderAt's ReadAt, by a ranged request.
func (f remoteFile) readAt(ctx context.Context, p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, at(f.Address, errors.New("negative offset"))
	}
	t := transfer{ctx: ctx, file: f, offset: offset, end: offset + int64(len(p))}
	defer t.disconnect()
	if n, err = io.ReadFull(&t, p); err == io.ErrUnexpectedEOF {
		err = io.EOF // a transfer ends without an error only where the file does
	}
	return n, err
}

// A transfer reads bytes [offset, end) of a file, in as many requests as it takes.
type transfer struct {
	ctx          context.Context
	file         remoteFile
	offset, end  int64
	body         io.ReadCloser // positioned at offset; nil between requests
	overlap      []byte        // the last bytes before offset
	resumedAt    int64         // offset when the current request was made
	ignoresRange bool
	endIsCertain bool  // the current body cannot end cleanly before the file does
	err          error // set once retries are used up
}

func (t *transfer) remaining() int64 {
	if t.file.Size >= 0 {
		return min(t.end, t.file.Size) - t.offset
	}
	return t.end - t.offset
}

func (t *transfer) Read(p []byte) (n int, err error) {
	if t.err == nil && t.body != nil {
		// A request that brought some bytes is followed up at once.
		if n, err = t.readBody(p); isStall(err) {
			t.file.retry.notify(t.file.Address, describeNetworkError(err)+"; resuming")
		}
	}
	if t.err == nil && n == 0 && len(p) > 0 && t.remaining() > 0 {
		t.err = t.file.retry.do(t.ctx, t.file.Address, func() (err error) {
			if err := t.connect(); err != nil || t.body == nil {
				return err
			}
			if n, err = t.readBody(p); n == 0 && err != nil {
				return transientError{cause: err}
			}
			return nil
		})
	}
	if t.err == nil && n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	return n, t.err
}

// readBody reads from the current request, and fails if that ends too early.
func (t *transfer) readBody(p []byte) (int, error) {
	if p = p[:max(0, min(int64(len(p)), t.remaining()))]; len(p) == 0 {
		return 0, nil
	}
	n, err := io.ReadAtLeast(t.body, p, 1)
	t.offset += int64(n)
	t.overlap = append(t.overlap, p[max(0, n-overlapBytes):n]...)
	t.overlap = t.overlap[:copy(t.overlap, t.overlap[max(0, len(t.overlap)-overlapBytes):])]
	if err == nil {
		return n, nil
	}
	t.disconnect()
	// With nothing else to go by, the end is where a request for more brings nothing new.
	if err == io.EOF && t.file.Size < 0 && (t.endIsCertain || t.offset == t.resumedAt) {
		t.end = t.offset
		return n, nil
	}
	return n, err
}

// connect makes one request and brings its body to offset. It leaves no body
// where the file turns out to end before that.
func (t *transfer) connect() error {
	var overlap []byte
	if !isStrongETag(t.file.Version) {
		overlap = t.overlap
	}
	start := t.offset - int64(len(overlap))
	r, err := t.file.get(t.ctx, t.file.Entry, start, t.end)
	if errors.Is(err, errBeyondEnd) {
		return t.endsBy(start)
	}
	if err != nil {
		return err
	}
	t.body, t.resumedAt = r.body, t.offset
	t.ignoresRange, t.endIsCertain = !r.partial, !r.partial && !r.unframed
	if err = t.adopt(r); err == nil {
		err = t.catchUp(start-r.start, overlap)
	}
	if err != nil {
		t.disconnect()
	}
	return err
}

// endsBy notes that the file has no byte at offset.
func (t *transfer) endsBy(offset int64) error {
	if t.file.Size > offset || offset < t.offset {
		return ErrChanged
	}
	if offset == 0 {
		t.file.Size = 0
	}
	t.end = offset
	return nil
}

// adopt checks that r is of the same file, and learns what was not yet known.
// The request's condition is not enough, since servers may ignore it.
func (t *transfer) adopt(r *reply) error {
	if t.file.contradicts(Entry{Size: r.size, Version: r.version}) {
		return ErrChanged
	}
	if t.file.Size < 0 {
		t.file.Size = r.size
	}
	if t.file.Version == "" {
		t.file.Version = r.version
	}
	return nil
}

// catchUp passes over bytes that were not asked for, and then over the overlap.
func (t *transfer) catchUp(skip int64, overlap []byte) error {
	if skip < 0 {
		return errors.New("the server sent another part of the file than was asked for")
	}
	if t.remaining() <= 0 {
		return nil
	}
	switch _, err := io.CopyN(io.Discard, t.body, skip); {
	case errors.Is(err, io.EOF) && t.endIsCertain && t.file.Size < 0 && len(t.overlap) == 0:
		t.end = t.offset // a seek beyond the end
		return nil
	case errors.Is(err, io.EOF) && t.endIsCertain:
		return ErrChanged
	case err != nil:
		return transientError{cause: err}
	}
	again := make([]byte, len(overlap))
	if _, err := io.ReadFull(t.body, again); err != nil {
		return transientError{cause: err}
	}
	if !bytes.Equal(again, overlap) {
		return ErrChanged
	}
	return nil
}

func (t *transfer) disconnect() {
	if t.body != nil {
		_ = t.body.Close() // all that was wanted of it has been read
		t.body = nil
	}
}
