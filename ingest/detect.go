package ingest

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/robotsaudit/robotsaudit/ingest/internal/har"
	"github.com/robotsaudit/robotsaudit/ingest/internal/record"
	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
	"github.com/robotsaudit/robotsaudit/ingest/internal/wacz"
	"github.com/robotsaudit/robotsaudit/internal/compression"
)

// ErrNotInput is wrapped by the error for what is neither an archive nor a URL table.
var ErrNotInput = errors.New("not a web archive or a URL table")

var (
	errNoArchive = errors.New("not a web archive")
	errHAR       = errors.New("it is a HAR, which has no records")
)

// A Kind says what an input holds.
type Kind int

// The kinds of input.
const (
	Archive Kind = iota // WARC, ARC, WACZ or HAR
	Table               // a table or list of URLs
	Index               // CDX or CDXJ, which lists the captures of an archive
	Log                 // a log of text lines; one in JSON Lines, CSV or Parquet is a Table
)

// Detect tells from its first bytes what r holds, or fails with ErrNotInput.
// An archive whose start is damaged is recognised if a true record follows soon.
func Detect(r io.Reader) (Kind, error) { return Options{}.Detect(r) }

// Detect is like the function of that name, but keeps to MaxWindow and Reserve, and knows the logs and tables that
// the other options describe.
func (o Options) Detect(r io.Reader) (Kind, error) {
	opts := o
	opts.Piece, opts.Keep = Piece{}, nil
	source := stream.NewSource(r)
	kind, err := detect(source, opts)
	if !errors.As(err, new(*compression.WindowError)) || source.SeekTo(0) != nil {
		return kind, err
	}
	// Whether there is memory for the window is for a Reader to say. The start can be decoded without it.
	start, err := compression.Preview(bufio.NewReader(source))
	if err != nil {
		return 0, err
	}
	return detect(stream.NewSource(start), opts)
}

func detect(source *stream.Source, opts Options) (Kind, error) {
	kind := Archive
	in, err := openInput(source, opts, new(Counts), func(r io.Reader) (_ input, err error) {
		kind, err = detectTable(r, opts)
		return nil, err
	})
	if in != nil {
		return Archive, in.close()
	}
	return kind, err
}

type opener func(io.Reader) (input, error)

// openInput tries source first as an archive, then as a table or a log, and last as an archive whose first member is
// long and damaged.
func openInput(source *stream.Source, opts Options, counts *Counts, openTable opener) (input, error) {
	in, archiveErr := openArchive(source, opts, counts, 0)
	mayBeSamples := opts.EveryRow && errors.Is(archiveErr, unreadError(isTar))
	if !errors.Is(archiveErr, errNoArchive) && !mayBeSamples {
		return in, archiveErr
	}
	rewound, err := source.ReaderFromStart()
	if err != nil {
		return nil, err
	}
	if in, err = openTable(rewound); err == nil {
		return in, nil
	}
	if errors.Is(archiveErr, wacz.ErrDamaged) {
		return nil, fmt.Errorf("%w: %w; fetch the file again", ErrNotInput, wacz.ErrDamaged)
	}
	if mayBeSamples || !source.SeekToStart() {
		return nil, err
	}
	s := stream.Open(source)
	s.Limits = opts.limits()
	if format := sniffDamagedStart(s); format != nil {
		return newArchive(s, format, opts, counts, nil), nil
	}
	defer s.Close()
	return nil, cmp.Or(s.Err(), err)
}

// openArchive opens source, which lies inside depth WACZ files, or fails with errNoArchive.
func openArchive(source *stream.Source, opts Options, counts *Counts, depth int) (input, error) {
	s := stream.Open(source)
	s.Limits = opts.limits()
	format := formatAtPiece(s, opts.Piece)
	var zipErr error
	if format == nil && wacz.Starts(s.Peek(sniffSize)) {
		s.Close()
		in, err := openWACZ(source, opts, counts, depth)
		if !errors.Is(err, wacz.ErrDamaged) {
			return in, err
		}
		// Without its directory, what a WACZ stores uncompressed can still be read.
		if err := source.SeekTo(0); err != nil {
			return nil, err
		}
		s, zipErr = stream.Open(source), err
		s.Limits = opts.limits()
	}
	var err error
	if format == nil {
		format, err = sniff(s, zipErr != nil)
	}
	err = cmp.Or(s.Err(), err)
	if err == nil && format != nil {
		return newArchive(s, format, opts, counts, zipErr), nil
	}
	s.Close()
	if errors.Is(err, errHAR) {
		return openHAR(source, opts, counts)
	}
	if err == nil && zipErr != nil {
		err = fmt.Errorf("%w: %w", errNoArchive, zipErr)
	}
	return nil, cmp.Or(err, errNoArchive)
}

// formatAtPiece recognises a WARC record at the exact start of a piece, so that fetching one record
// does not also fetch the start of the file. If it cannot, it returns nil and leaves s at offset 0, with no codec.
func formatAtPiece(s *stream.Stream, piece Piece) *record.Format {
	if !piece.Exact || piece.From == 0 {
		return nil
	}
	s.Restart(nil, piece.From)
	if stream.CodecOf(s.Peek(sniffSize)) == stream.Gzip {
		s.Restart(stream.Gzip, piece.From)
	}
	s.Lazy = true
	if record.WARC.Starts(s.Peek(sniffSize)) {
		return record.WARC
	}
	s.Restart(nil, 0)
	return nil
}

const (
	sniffSize   = 16
	openingSize = 128
	// The first record is looked for this far into a file, and further if the file is visibly damaged.
	nearStart        = 64 << 10
	nearDamagedStart = 2 << 20
	// farFromStart is the limit for a file that is not a table either, when nothing else is left to try.
	farFromStart = 64 << 20
)

// sniff returns the format of the archive in s, and gives s its codec. For anything else it returns nil,
// and an error if it knows what that is: errHAR, an unreadError, or a window that is too large.
func sniff(s *stream.Stream, isDamaged bool) (*record.Format, error) {
	head := s.Peek(nearStart)
	if err := checkUnread(head); err != nil || holdsOtherFiles(head) {
		return nil, err
	}
	codec := stream.CodecOf(head)
	s.Restart(codec, 0)
	s.Lazy = true
	if record.WARC.StartsFile(s.Peek(openingSize)) {
		return record.WARC, nil
	}
	head = s.Peek(nearStart)
	switch {
	case record.ARC.StartsFile(head):
		return record.ARC, nil
	case har.Starts(clip(head, nearStart)):
		return nil, errHAR
	}
	if err := checkUnread(head); err != nil || holdsOtherFiles(head) {
		return nil, err
	}
	reach := nearStart
	if isDamaged || s.Damaged() || stream.HasZeroRun(head) {
		reach = nearDamagedStart
	}
	head = s.Peek(reach)
	for _, format := range record.Formats {
		if format.ContinuesAfterDamage(head[:min(len(head), reach)], len(head) < reach) {
			return format, nil
		}
	}
	if codec != nil && !s.Damaged() {
		return nil, nil
	}
	windowErr := s.WindowError()
	if format := sniffLaterMember(s, nearDamagedStart); format != nil {
		return format, nil
	}
	return nil, windowErr
}

// sniffDamagedStart is like sniffLaterMember, but looks much further. It returns nil for a file that
// starts with an intact member.
func sniffDamagedStart(s *stream.Stream) *record.Format {
	head := s.Peek(nearStart)
	if holdsOtherFiles(head) || wacz.Starts(head) {
		return nil
	}
	if codec := stream.CodecOf(head); codec != nil {
		s.Restart(codec, 0)
		if holdsOtherFiles(s.Peek(nearStart)) {
			return nil
		}
		for s.Checked() == 0 && s.Pos() < farFromStart && len(s.Peek(1)) > 0 {
			s.Discard(len(s.Peek(1)))
		}
		if !s.Damaged() {
			return nil
		}
	}
	return sniffLaterMember(s, farFromStart)
}

// sniffLaterMember looks for a compressed archive whose first member is damaged.
func sniffLaterMember(s *stream.Stream, reach int64) *record.Format {
	s.Restart(nil, 0)
	head := s.Peek(nearStart)
	if bytes.IndexByte(head[:min(len(head), nearStart)], 0) < 0 { // Text has no zero bytes, and no members.
		reach = nearStart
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

// holdsOtherFiles recognises Parquet and Arrow files. They may contain whole records as data,
// and must not be taken for damaged archives.
func holdsOtherFiles(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PAR1")) || bytes.HasPrefix(head, []byte("ARROW1")) ||
		bytes.HasPrefix(head, []byte("\xff\xff\xff\xff")) && len(head) >= 8 && head[7] == 0
}
