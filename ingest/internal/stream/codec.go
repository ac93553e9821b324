package stream

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"io"
	"slices"

	"github.com/robotsaudit/robotsaudit/ingest/internal/inflate"
	"github.com/robotsaudit/robotsaudit/internal/compression"
)

// A Codec is a way of compressing a file. The nil *Codec stands for a plain file.
type Codec struct {
	unit  string // what its specification calls a member
	magic string
	// maxRawSize is the size of the codec's largest uncompressed block. A longer span of intact
	// members cannot be nested in a payload, because a block header would interrupt it.
	maxRawSize int64
}

// The codecs.
var (
	Gzip  = &Codec{"gzip member", "\x1f\x8b\x08", 64 << 10}
	Zstd  = &Codec{"zstd frame", compression.ZstdMagic, 128 << 10}
	Bzip2 = &Codec{"bzip2 stream", "BZh", 0}
	XZ    = &Codec{"xz stream", compression.XZMagic, 0}
)

// HasMembers reports whether offsets in the file tell where records lie. They do not for bzip2 and xz,
// whose libraries join adjoining streams.
func (c *Codec) HasMembers() bool { return c != Bzip2 && c != XZ }

// CodecOf returns the codec of a file that starts with head.
func CodecOf(head []byte) *Codec {
	for _, c := range [...]*Codec{Gzip, Zstd, Bzip2, XZ} {
		if bytes.HasPrefix(head, []byte(c.magic)) {
			return c
		}
	}
	if compression.IsSkippableFrame(head) {
		return Zstd
	}
	return nil
}

// A decoder decodes one member after another, with the contract and the errors of inflate.Member.
type decoder interface {
	Start(in *inflate.Input) error
	Next(limit int) ([]byte, error)
}

// isDamage reports whether a decoder's error is a fault of the data, and not the source's own error.
func isDamage(err error) bool { return slices.Contains(damageErrors, err) || isWindowError(err) }

func isWindowError(err error) bool { return errors.As(err, new(*compression.WindowError)) }

var damageErrors = []error{inflate.ErrHeader, inflate.ErrCut, inflate.ErrCorrupt, inflate.ErrChecksum, errDictionary}

// chunkSize is the most that the libraries' decoders return at once.
const chunkSize = 128 << 10

// readChunk fills as much of chunk as limit allows.
func readChunk(r io.Reader, chunk []byte, limit int) (data []byte, err error) {
	if limit > 0 {
		chunk = chunk[:min(limit, len(chunk))]
	}
	n := 0
	for n < len(chunk) && err == nil {
		var got int
		got, err = r.Read(chunk[n:])
		n += got
	}
	return chunk[:n], err
}

// An inputReader lets a library's decoder read an Input. It keeps the reason why the input ended,
// which the library's own error may hide.
type inputReader struct {
	in  *inflate.Input
	err error // inflate.ErrCut, or the source's own
}

func (r *inputReader) peek(n int) ([]byte, error) {
	data, err := r.in.Peek(n)
	if err != nil {
		r.err = inflate.CutIfEOF(err)
	}
	return data, err
}

func (r *inputReader) Read(p []byte) (int, error) {
	data, err := r.peek(1)
	n := copy(p, data)
	r.in.Discard(n)
	return n, err
}

func (r *inputReader) ReadByte() (byte, error) {
	data, err := r.peek(1)
	if err != nil {
		return 0, err
	}
	r.in.Discard(1)
	return data[0], nil
}

// A bzip2Decoder treats adjoining bzip2 streams as one member, because compress/bzip2 joins them.
type bzip2Decoder struct {
	input inputReader
	r     io.Reader
	chunk [chunkSize]byte
}

// errAfterBzip2 is the error of compress/bzip2 when a whole stream is followed by something other
// than a stream. By then it has read two bytes past the end.
const errAfterBzip2 = bzip2.StructuralError("bad magic value in continuation file")

func (d *bzip2Decoder) Start(in *inflate.Input) error {
	d.input = inputReader{in: in}
	head, err := d.input.peek(len(Bzip2.magic))
	if err != nil && len(head) == 0 {
		return d.input.err
	}
	if CodecOf(head) != Bzip2 {
		return inflate.ErrHeader
	}
	d.r = bzip2.NewReader(&d.input)
	return nil
}

func (d *bzip2Decoder) Next(limit int) ([]byte, error) {
	data, err := readChunk(d.r, d.chunk[:], limit)
	switch {
	case err == nil:
		return data, nil
	case errors.Is(err, errAfterBzip2):
		d.input.in.Rewind(d.input.in.Offset() - 2)
		return data, io.EOF
	case errors.Is(err, io.EOF) && isDamage(d.input.err):
		return data, io.EOF
	case d.input.err != nil:
		return data, d.input.err
	}
	return data, inflate.ErrCorrupt
}

// An xzDecoder treats adjoining xz streams as one member, because the library joins them.
type xzDecoder struct {
	stream *Stream
	input  inputReader
	r      io.Reader
	chunk  [chunkSize]byte
}

func (d *xzDecoder) Start(in *inflate.Input) (err error) {
	d.input = inputReader{in: in}
	head, _ := d.input.peek(compression.XZHeadSize)
	switch {
	case d.input.err != nil && !isDamage(d.input.err):
		return d.input.err
	case CodecOf(head) != XZ:
		return inflate.ErrHeader
	}
	d.input.err = nil
	d.r, err = compression.NewXZReader(&d.input, head, d.stream.Limits)
	if err == nil || isWindowError(err) {
		return err
	}
	return cmp.Or(d.input.err, inflate.ErrCorrupt)
}

func (d *xzDecoder) Next(limit int) ([]byte, error) {
	data, err := readChunk(d.r, d.chunk[:], limit)
	if err == nil || errors.Is(err, io.EOF) && isDamage(d.input.err) {
		return data, err
	}
	return data, cmp.Or(d.input.err, inflate.ErrCorrupt)
}
