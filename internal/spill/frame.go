package spill

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/klauspost/compress/s2"
)

var (
	castagnoli  = crc32.MakeTable(crc32.Castagnoli)
	errChecksum = errors.New("wrong checksum")
)

// A framer makes the frames of one sorted file.
//
// Where S2 does not even halve the data, as with the bare paths of a table, it costs more than to write
// and read what it saves. The next frames are then stored as they are, before it is tried again.
type framer struct{ toStore int }

const (
	storedBetweenTrials = 31
	literalHeadSize     = 5
)

func (f *framer) appendFrame(dst, data []byte) []byte {
	dst = slices.Grow(dst, s2.MaxEncodedLen(len(data))+literalHeadSize+crc32.Size)
	encoded := dst[len(dst):cap(dst)]
	if f.toStore > 0 {
		f.toStore--
		encoded = appendLiteral(encoded[:0], data)
	} else if encoded = s2.Encode(encoded, data); len(encoded) > len(data)/2 {
		f.toStore = storedBetweenTrials
	}
	return binary.LittleEndian.AppendUint32(dst[:len(dst)+len(encoded)], crc32.Checksum(encoded, castagnoli))
}

// appendLiteral appends an S2 block that is one literal, with its length less one in four bytes. data is not empty.
func appendLiteral(dst, data []byte) []byte {
	const longLiteral = 63 << 2
	dst = append(binary.AppendUvarint(dst, uint64(len(data))), longLiteral)
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(data)-1)), data...)
}

// decodeFrame returns a frame's data, in buffer if it fits.
func decodeFrame(buffer, frame []byte) ([]byte, error) {
	end := len(frame) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(frame[end:]) != crc32.Checksum(frame[:end], castagnoli) {
		return nil, errChecksum
	}
	size, err := s2.DecodedLen(frame[:end])
	if err != nil {
		return nil, err
	}
	// Growing leaves room to spare, where s2 would allocate anew for each block that is a little larger.
	return s2.Decode(slices.Grow(buffer[:0], size)[:size], frame[:end])
}
