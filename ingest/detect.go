package ingest

import (
	"bytes"
	"errors"
	"io"

	"github.com/robotsaudit/robotsaudit/ingest/internal/record"
	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
	"github.com/robotsaudit/robotsaudit/ingest/internal/wacz"
)

// ErrNotInput is wrapped by the error for what is neither an archive nor a URL table.
var ErrNotInput = errors.New("not a web archive or a URL table")

var errNoArchive = errors.New("not a web archive")

// A Kind says what an input holds.
type Kind int

// The kinds of input.
const (
	Archive Kind = iota // WARC, ARC or WACZ
	Table               // a table or list of URLs
	Index               // CDX or CDXJ, which lists the captures of an archive
)

// Detect tells from its first bytes what r holds, or fails with ErrNotInput.
// An archive whose start is damaged is recognised if a true record follows soon.
func Detect(r io.Reader) (Kind, error) {
	source := stream.NewSource(r)
	in, err := openArchive(source, Options{}, new(Counts), 0)
	if err == nil {
		return Archive, in.close()
	}
	if !errors.Is(err, errNoArchive) {
		return 0, err
	}
	rewound, err := source.Rewound()
	if err != nil {
		return 0, err
	}
	return detectTable(rewound)
}

// openArchive opens source, which lies inside depth WACZ files, or fails with errNoArchive.
func openArchive(source *stream.Source, opts Options, counts *Counts, depth int) (input, error) {
	s := stream.Open(source)
	format := formatAtPiece(s, opts.Piece)
	var zipErr error
	if format == nil && wacz.Starts(s.Peek(sniffSize)) {
		s.Close()
		in, err := openWACZ(source, opts, counts, depth)
		if !errors.Is(err, wacz.ErrDamaged) {
			return in, err
		}
		// Without its directory, what a WACZ stores uncompressed can still be read.
		if _, err := source.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
		s, zipErr = stream.Open(source), err
	}
	if format == nil {
		format = sniff(s, zipErr != nil)
	}
	if err := s.Err(); err != nil || format == nil {
		s.Close()
		if err == nil {
			err = errNoArchive
		}
		return nil, err
	}
	return newArchive(source, s, format, opts, counts, zipErr), nil
}

// formatAtPiece spares the reading of a single record a look at the file's start.
// It leaves s there, plain, if it cannot tell.
func formatAtPiece(s *stream.Stream, piece Piece) *record.Format {
	if !piece.Exact || piece.From == 0 {
		return nil
	}
	s.Restart(nil, piece.From)
	if stream.CodecOf(s.Peek(sniffSize)) == stream.Gzip {
		s.Restart(stream.Gzip, piece.From)
	}
	if s.Lazy = true; record.WARC.Starts(s.Peek(sniffSize)) {
		return record.WARC
	}
	s.Restart(nil, 0)
	return nil
}

const (
	sniffSize   = 16
	openingSize = 128
	// A first record is looked for this far into a file, and further if it is visibly damaged.
	nearStart        = 64 << 10
	nearDamagedStart = 2 << 20
)

// sniff returns the format of the archive in s, and gives s its codec. It returns nil for anything else.
func sniff(s *stream.Stream, isDamaged bool) *record.Format {
	head := s.Peek(nearStart)
	if holdsOtherFiles(head) {
		return nil
	}
	codec := stream.CodecOf(head)
	s.Restart(codec, 0)
	s.Lazy = true
	if record.WARC.Opens(s.Peek(openingSize)) {
		return record.WARC
	}
	switch head = s.Peek(nearStart); {
	case record.ARC.Opens(head):
		return record.ARC
	case holdsOtherFiles(head):
		return nil
	}
	reach := nearStart
	if isDamaged || s.Broken() || stream.HasZeroedStretch(head) {
		reach = nearDamagedStart
	}
	head = s.Peek(reach)
	for _, format := range record.Formats {
		if format.Follows(head[:min(len(head), reach)], len(head) < reach) {
			return format
		}
	}
	if codec != nil && !s.Broken() {
		return nil
	}
	return sniffLaterMember(s)
}

// sniffLaterMember looks for a compressed archive whose first member is damaged.
func sniffLaterMember(s *stream.Stream) *record.Format {
	s.Restart(nil, 0)
	head := s.Peek(nearStart)
	reach := int64(nearStart)
	if bytes.IndexByte(head[:min(len(head), nearStart)], 0) >= 0 { // No text has one.
		reach = nearDamagedStart
	}
	var format *record.Format
	s.StartsRecord = func(head []byte) bool {
		format = record.FormatOf(head)
		return format != nil
	}
	for _, codec := range [...]*stream.Codec{stream.Gzip, stream.Zstd} {
		if s.FindMember(codec, 0, reach) {
			return format
		}
	}
	return nil
}

// holdsOtherFiles recognises Parquet, Arrow and tar, in which whole records may lie as data.
func holdsOtherFiles(head []byte) bool {
	const tarMagicAt = 257
	return bytes.HasPrefix(head, []byte("PAR1")) || bytes.HasPrefix(head, []byte("ARROW1")) ||
		bytes.HasPrefix(head, []byte("\xff\xff\xff\xff")) && len(head) >= 8 && head[7] == 0 ||
		len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar"))
}
