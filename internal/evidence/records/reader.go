package records

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
)

// NoOffset is the Offset of a record that starts inside a compressed member.
const NoOffset = -1

// A Reader reads the records of one file, and passes over what it cannot read.
type Reader struct {
	// Skipped says that some bytes so far were damaged, or were part of no record.
	Skipped bool

	groups      memberGroups
	text        buffer // the decoded bytes of the current group
	groupOffset int64
	inGroup     bool
	headers     headerParser
	message     bufio.Reader // of the current block
	current     *Record      // the last that Next returned, until it has been read
}

// A Record is a record whose header has been read.
type Record struct {
	Header
	// Offset is that of the record in a plain file, or of the member that it starts.
	Offset int64
	// Content is nil until the record has been read.
	Content *Content
	// Requests are those that a Pairer finds for an answer. If IsLinked, that is the one that WARC-Concurrent-To
	// ties to it. Otherwise they are its neighbours with the same target, since either may be its own.
	Requests []*Content
	IsLinked bool

	reader       *Reader
	storedHeader []byte
}

// NewReader returns a reader that begins at an offset, where a record should start.
func NewReader(file io.ReadSeeker, offset int64) (*Reader, error) {
	r := &Reader{groups: memberGroups{file: file}}
	return r, r.groups.detect(offset)
}

// WhyNoRecord says why no record starts where a new reader begins, or returns nil if one does.
func (r *Reader) WhyNoRecord() error {
	start := r.groups.member.start()
	switch err := r.groups.member.failure(); {
	case r.groups.format.starts(start):
		return nil
	case err != nil:
		return damaged(err)
	case len(start) == 0:
		return errors.New("the file ends before that offset")
	}
	return errors.New("no WARC record or ARC record starts at that offset")
}

func damaged(cause error) error { return fmt.Errorf("the record is damaged or cut short: %w", cause) }

// MoveTo makes the reader go on with the first record that it can find at or after the offset.
func (r *Reader) MoveTo(offset int64) error {
	r.inGroup, r.current = false, nil
	return r.groups.search(offset)
}

// Next returns the next record, or io.EOF. Any other error is that of the file itself.
func (r *Reader) Next() (*Record, error) {
	if r.current != nil {
		_, _ = r.readRest(r.block(io.Discard), io.Discard) // A failure ends the group, and is seen below.
	}
	for !r.inGroup || !r.skipToRecord() {
		if err := r.nextGroup(); err != nil {
			return nil, err
		}
	}
	r.current = &Record{Offset: NoOffset, reader: r}
	if r.groups.codec == nil || r.text.position() == 0 {
		r.current.Offset = r.groupOffset + r.text.position()
	}
	r.current.Header, r.current.storedHeader = r.headers.read(r.groups.format, &r.text)
	r.current.noteCommonFields()
	return r.current, nil
}

func (r *Reader) skipToRecord() (found bool) {
	if skipped, _ := r.copyToRecord(io.Discard); skipped > 0 {
		r.Skipped = true
	}
	return len(r.text.start()) > 0
}

func (r *Reader) nextGroup() error {
	if r.inGroup && r.text.failure() != nil {
		r.Skipped = true
		if err := cmp.Or(r.groups.stored.failure(), r.groups.search(r.groups.memberOffset+1)); err != nil {
			return err
		}
	}
	skipped, err := r.groups.next()
	r.Skipped, r.inGroup = r.Skipped || skipped, err == nil
	r.groupOffset = r.groups.memberOffset
	r.text.reset(&r.groups, 0)
	return err
}

// copyToRecord consumes whole lines until one starts a record, or the group ends.
func (r *Reader) copyToRecord(w io.Writer) (copied int64, err error) {
	for !r.groups.format.starts(r.text.start()) {
		line, _ := r.text.ReadSlice('\n')
		if len(line) == 0 {
			return copied, r.text.failure()
		}
		copied += int64(len(line))
		if _, err := w.Write(line); err != nil {
			return copied, err
		}
	}
	return copied, nil
}

// block returns the block of the current record, and copies what is read of it to w.
func (r *Reader) block(w io.Writer) *io.LimitedReader {
	return &io.LimitedReader{R: io.TeeReader(r.text, w), N: r.trueLength(r.current.Length)}
}

// trueLength shortens a stated length that runs on into the next record. It can tell only
// for a block that fits in the buffer.
func (r *Reader) trueLength(stated int64) int64 {
	const endSize = int64(len("\r\n\r\n"))
	if r.groups.format != warcFormat || stated > bufferSize-startSize {
		return stated
	}
	ahead, _ := r.text.Peek(int(stated) + startSize)
	after := ahead[min(stated, int64(len(ahead))):]
	next := bytes.TrimLeft(after, "\r\n")
	if len(next) < len(after) && (len(next) == 0 || warcFormat.starts(next)) {
		return stated
	}
	if i := bytes.Index(ahead, []byte("\r\n\r\nWARC/")); i >= 0 && warcFormat.starts(ahead[int64(i)+endSize:]) {
		return min(stated, int64(i))
	}
	return stated
}

// readRest consumes what is left of the current record, and copies what follows its block to w.
// It reports whether the block ended as it should.
func (r *Reader) readRest(block *io.LimitedReader, w io.Writer) (endsWell bool, err error) {
	r.current = nil
	if _, err := io.Copy(io.Discard, block); err != nil {
		return false, err
	}
	const longestEnd = 4
	end, _ := r.text.Peek(longestEnd)
	endText := string(end)
	size, err := r.copyToRecord(w)
	return block.N == 0 && size <= longestEnd && r.groups.format.isEnd(endText[:size]), err
}
