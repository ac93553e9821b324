package corpus

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/robotsaudit/robotsaudit/internal/compression"
)

// An ArchiveSplitter copies the records of a WARC or ARC file, whose places are known already. Where each record has
// a gzip member or zstd frame of its own, that is copied without being decoded.
//
// Bytes that lie in no record could not be judged, so they go with the removed records.
type ArchiveSplitter struct {
	*stretchCopier
	// The last record is copied once the next is known, since a damaged one can claim the start of the next.
	lastEnd int64
	lastTo  Destination
}

// NewArchiveSplitter starts a copy. With decodes, places count the uncompressed bytes, and each record is compressed
// anew. Otherwise they are offsets in the file.
func NewArchiveSplitter(
	ctx context.Context, src io.Reader, kept, removed io.Writer, decodes bool, limits compression.Limits,
) (*ArchiveSplitter, error) {
	copier, err := newStretchCopier(ctx, src, kept, removed, decodes, limits)
	if err != nil {
		return nil, err
	}
	s := &ArchiveSplitter{stretchCopier: copier}
	// A .warc.zst may start with a frame that holds the dictionary of all the others.
	const frameHeaderSize = 8
	if head, err := s.in.Peek(frameHeaderSize); err == nil && compression.IsSkippableFrame(head) {
		s.lastEnd, s.lastTo = frameHeaderSize+int64(binary.LittleEndian.Uint32(head[4:])), ToBoth
	}
	return s, nil
}

// Add copies the next record, which lies between two places.
func (s *ArchiveSplitter) Add(start, end int64, to Destination) error {
	err := s.copyMember(min(s.lastEnd, start), s.lastTo)
	if err == nil {
		err = s.copyMember(start, ToRemoved)
	}
	s.lastEnd, s.lastTo = end, to
	return endedEarly(err)
}

// Close copies the rest of the file, and ends the outputs. It does not close them.
func (s *ArchiveSplitter) Close() error {
	if err := s.copyMember(s.lastEnd, s.lastTo); err != nil {
		return endedEarly(err)
	}
	if err := s.copyUpTo(math.MaxInt64, ToRemoved); err != io.EOF { //nolint:errorlint // A wrapped EOF is a failure.
		return err
	}
	return s.close()
}

func (s *ArchiveSplitter) copyMember(end int64, to Destination) error {
	if s.at >= end {
		return nil
	}
	if err := s.copyUpTo(end, to); err != nil {
		return err
	}
	return s.endMember(to)
}

func endedEarly(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("it ends sooner when read again")
	}
	return err
}
