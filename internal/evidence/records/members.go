package records

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

const (
	// bufferSize is how far the reader can look ahead for the end of a record.
	bufferSize = 64 << 10
	// startSize is enough to tell a record's start by: it allows for a long URL in an ARC header.
	startSize = 8 << 10
)

// A buffer is a bufio.Reader that knows its position, and remembers why its source stopped.
type buffer struct {
	*bufio.Reader
	source countingReader
}

type countingReader struct {
	r   io.Reader
	n   int64
	err error
}

func (c *countingReader) Read(p []byte) (n int, err error) {
	if c.err == nil {
		n, c.err = c.r.Read(p)
		c.n += int64(n)
	}
	return n, c.err
}

func (b *buffer) reset(r io.Reader, position int64) {
	if b.Reader == nil {
		b.Reader = bufio.NewReaderSize(nil, bufferSize)
	}
	b.source = countingReader{r: r, n: position}
	b.Reset(&b.source)
}

func (b *buffer) position() int64 { return b.source.n - int64(b.Buffered()) }

func (b *buffer) start() []byte {
	start, _ := b.Peek(startSize)
	return start
}

// failure returns the error that stopped the source, unless that was its end.
func (b *buffer) failure() error {
	if errors.Is(b.source.err, io.EOF) {
		return nil
	}
	return b.source.err
}

// memberGroups reads a file one group at a time. Its Read gives the decoded bytes of the current group.
type memberGroups struct {
	file   io.ReadSeeker
	stored buffer // the file's own bytes
	codec  *codec // nil for a plain file
	format format

	member       buffer // the decoded bytes of the member that was opened last
	memberOffset int64
	// ended says that the group is over. The open member is then damaged, or starts the next group.
	ended bool
}

// detect finds the codec and format from the bytes at an offset, and opens the member there.
func (r *memberGroups) detect(offset int64) (err error) {
	if err := r.seek(offset); err != nil {
		return err
	}
	switch start := string(r.stored.start()); {
	case strings.HasPrefix(start, gzipMagic):
		r.codec = gzipCodec()
	case bzip2Start.MatchString(start):
		r.codec = bzip2Codec()
	case strings.HasPrefix(start, zstdMagic), strings.HasPrefix(start, dictionaryMagic):
		if err := r.seek(0); err != nil {
			return err
		}
		r.codec, err = zstdCodec(r.stored)
		if err := errors.Join(err, r.seek(offset)); err != nil {
			return err
		}
	}
	r.openMember()
	if arcFormat.starts(r.member.start()) {
		r.format = arcFormat
	}
	return r.stored.failure()
}

func (r *memberGroups) seek(offset int64) error {
	_, err := r.file.Seek(offset, io.SeekStart)
	r.stored.reset(r.file, offset)
	return err
}

// openMember opens the next member that is not empty. A failure is left in r.member.
func (r *memberGroups) openMember() {
	for {
		r.memberOffset = r.stored.position()
		if r.codec == nil || len(r.stored.start()) == 0 {
			r.member.reset(r.stored, 0)
			return
		}
		content, err := r.codec.open(r.stored.Reader)
		r.member.reset(content, 0)
		r.member.source.err = err
		if len(r.member.start()) > 0 || r.member.failure() != nil {
			return
		}
	}
}

func (r *memberGroups) Read(p []byte) (int, error) {
	for !r.ended {
		n, err := r.member.Read(p)
		switch {
		case !errors.Is(err, io.EOF):
			return n, err
		case n > 0:
			return n, nil
		}
		r.openMember()
		start := r.member.start()
		r.ended = len(start) == 0 || r.format.starts(start)
	}
	return 0, io.EOF
}

// next begins the group at the open member. If that is damaged or starts no record, it searches
// for one that does, and reports that it skipped something. It returns io.EOF if there is none.
func (r *memberGroups) next() (skipped bool, err error) {
	for {
		start := r.member.start()
		switch {
		case r.stored.failure() != nil:
			return skipped, r.stored.failure()
		case len(start) == 0 && r.member.failure() == nil:
			return skipped, io.EOF
		case r.codec == nil || r.format.starts(start):
			r.ended = false
			return skipped, nil
		}
		skipped = true
		if err := r.search(r.memberOffset + 1); err != nil {
			return skipped, err
		}
	}
}

// search opens the first thing that looks like a member at or after the offset.
func (r *memberGroups) search(offset int64) error {
	if err := r.seek(offset); err != nil {
		return err
	}
	for r.codec != nil {
		start := r.stored.start()
		skip := bytes.Index(start, []byte(r.codec.magic))
		if skip == 0 || len(start) == 0 {
			break
		}
		if skip < 0 {
			skip = max(1, len(start)-len(r.codec.magic))
		}
		_, _ = r.stored.Discard(skip) // These bytes are in the buffer.
	}
	r.openMember()
	return nil
}
