package stream

import (
	"encoding/binary"
	"io"

	"github.com/robotsaudit/robotsaudit/ingest/internal/inflate"
)

// A Foresight says how the member that is being read will end.
type Foresight uint8

// The ways in which a member can be foreseen to end.
const (
	unseen     Foresight = iota
	Sound                // intact, or cut by the end of the file
	Unsound              // with a bad checksum or corrupt data
	Unknowable           // the source cannot seek
)

// Foresee decodes the latest member to its end, once, and leaves the Stream where
// it was. It is for members with too many records to hold back until their checksum.
func (s *Stream) Foresee() Foresight {
	if s.member.foresight == unseen {
		s.member.foresight = s.foresee()
	}
	return s.member.foresight
}

func (s *Stream) foresee() Foresight {
	if !s.source.Seekable() {
		return Unknowable
	}
	resume := s.source.want
	defer func() { s.source.want = resume }()
	s.source.want = s.member.offset
	s.scoutInput.Reset(s.source, s.member.offset)
	size, err := decodeAll(s.scout, &s.scoutInput)
	switch {
	case err == nil:
		return Sound
	case !isDamage(err):
		s.fail(err)
	case s.isPlainCut(err, &s.scoutInput, size):
		return Sound
	}
	return Unsound
}

// decodeAll decodes the member at in and returns its size.
func decodeAll(d decoder, in *inflate.Input) (size int64, err error) {
	if err = d.Start(in); err != nil {
		return 0, err
	}
	return decodeRest(d)
}

func decodeRest(d decoder) (size int64, err error) {
	for err == nil {
		var data []byte
		data, err = d.Next(0)
		size += int64(len(data))
	}
	if err == io.EOF { //nolint:errorlint // A failure that wraps io.EOF is not the end.
		return size, nil
	}
	return size, err
}

// isPlainCut reports whether a member that failed with err after size bytes merely
// met the end of the file. Corrupt data can run into it too, but then the file
// ends in a gzip trailer with about that size. It leaves in at the end.
func (s *Stream) isPlainCut(err error, in *inflate.Input, size int64) bool {
	if err != inflate.ErrCut { //nolint:errorlint // Decoders return it bare.
		return false
	}
	rest, _ := in.Peek(0)
	in.Discard(len(rest))
	if s.codec != Gzip || !in.Rewind(in.Offset()-sizeFieldSize) {
		return true
	}
	field, _ := in.Peek(sizeFieldSize)
	in.Discard(sizeFieldSize)
	miss := int64(int32(binary.LittleEndian.Uint32(field) - uint32(size)))
	const tolerance = 64 << 10
	return miss > tolerance || -miss > min(size/2, tolerance)
}
