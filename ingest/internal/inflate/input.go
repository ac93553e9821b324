package inflate

import "io"

const (
	// readSize is the most that an Input reads at once, unless Peek needs more. Its reads grow to that
	// from firstReadSize, since many a file is opened only to see what it holds.
	readSize, firstReadSize = 256 << 10, 8 << 10
	// rewindSize is how many consumed bytes survive when the buffer slides.
	rewindSize = 16 << 10
	// overreadSize is the room after the buffered bytes. The decoder may read a
	// whole block header there, and finds out afterwards that the input was cut.
	overreadSize = 512
	// maxEmptyReads is how often in a row a reader may return nothing and no error.
	maxEmptyReads = 100
)

// Input is a sliding buffer over a stream, shared between the decoder and its
// caller. It is used for plain files too. Reset gives it its reader.
type Input struct {
	r        io.Reader
	err      error  // why r gave no more; held back until the bytes before it are used
	buf      []byte // ends in overreadSize bytes that are never filled
	pos, end int    // buf[pos:end] is unread
	base     int64  // file offset of buf[0]
	nextRead int
}

// Reset makes in read r, which stands at offset in its file. It keeps the buffer.
func (in *Input) Reset(r io.Reader, offset int64) {
	*in = Input{r: r, base: offset, buf: in.buf, nextRead: firstReadSize}
}

// Offset returns the file offset of the next unread byte.
func (in *Input) Offset() int64 { return in.base + int64(in.pos) }

// Peek returns all buffered unread bytes, valid until in next reads. There are
// fewer than n only with an error: io.EOF, or the reader's own.
func (in *Input) Peek(n int) ([]byte, error) {
	var err error
	if in.end-in.pos < n {
		err = in.fill(n)
	}
	return in.buf[in.pos:in.end:in.end], err
}

// Discard consumes n bytes, which Peek must have returned.
func (in *Input) Discard(n int) { in.pos += n }

// Rewind steps back to offset and reports true, if that byte is still buffered.
func (in *Input) Rewind(offset int64) bool {
	if offset < in.base || offset > in.Offset() {
		return false
	}
	in.pos = int(offset - in.base)
	return true
}

// fill reads until n unread bytes are buffered, or says why it cannot.
func (in *Input) fill(n int) error {
	for empty := 0; in.end-in.pos < n; {
		if in.err != nil {
			return in.err
		}
		if in.pos+n > len(in.buf)-overreadSize {
			in.slide(n)
		}
		stop := min(max(in.end+in.nextRead, in.pos+n), len(in.buf)-overreadSize)
		in.nextRead = min(8*in.nextRead, readSize)
		var got int
		got, in.err = in.r.Read(in.buf[in.end:stop])
		in.end += got
		if got > 0 {
			empty = 0
			continue
		}
		empty++
		if empty == maxEmptyReads && in.err == nil {
			in.err = io.ErrNoProgress
		}
	}
	return nil
}

// slide drops old bytes, and grows the buffer if necessary, so that n unread bytes fit.
// It leaves room for half as many again. Otherwise a caller that keeps looking far
// ahead would move the whole buffer at every step.
func (in *Input) slide(n int) {
	drop := max(in.pos-rewindSize, 0)
	kept := in.buf[drop:in.end]
	if need := rewindSize + n + n/2 + overreadSize; need > len(in.buf) {
		in.buf = make([]byte, max(need, 2*len(in.buf), rewindSize+readSize+overreadSize))
	}
	in.end = copy(in.buf, kept)
	in.pos -= drop
	in.base += int64(drop)
}
