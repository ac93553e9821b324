package arrowipc

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

// Magic starts and ends a file in the IPC file format.
const Magic = "ARROW1"

const (
	paddedMagic  = Magic + "\x00\x00"
	continuation = "\xff\xff\xff\xff"
	prefixSize   = 8 // of a message: the continuation, then the metadata's length
	maxMetadata  = 64 << 20
	maxBuffer    = 2 << 30
)

// IsFile reports whether a file starts as the IPC file format does.
func IsFile(start []byte) bool { return bytes.HasPrefix(start, []byte(paddedMagic)) }

// IsStream reports whether the first 12 bytes of a file are those of a message.
func IsStream(start []byte) bool {
	if len(start) < prefixSize+4 || !bytes.HasPrefix(start, []byte(continuation)) {
		return false
	}
	length, root := binary.LittleEndian.Uint32(start[4:]), binary.LittleEndian.Uint32(start[prefixSize:])
	return length%8 == 0 && length <= maxMetadata && root > 0 && root < length
}

// A Reader yields record batches. Their memory is never reused.
type Reader struct {
	Schema    *arrow.Schema // has fixed-size binary values in place of numbers that the library does not know
	RawSchema RawSchema
	IsFile    bool
	Current   arrow.Record // what Next last returned

	next func() (arrow.Record, error)
	// A Copier needs the codec of the current batch, and a number that changes whenever some dictionary does.
	codec             int8
	dictionaryVersion int
}

// Next returns a batch that is valid until the next call, or exactly io.EOF at the true end.
func (r *Reader) Next() (_ arrow.Record, err error) {
	defer Catch(&err)
	r.Current, err = r.next()
	return r.Current, plainError(err)
}

// Catch, when deferred, turns a panic into an error. The library panics on
// corrupt data, also when the values of a batch are read.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case error:
		*err = plainError(cause)
	default:
		*err = plainError(fmt.Errorf("%v", cause))
	}
}

// plainError rewords the Go runtime's error for an index out of range and the like. It goes by the text, because
// the library catches some panics itself and keeps no more than that.
func plainError(err error) error {
	if err != nil && strings.Contains(err.Error(), "runtime error") {
		return errors.New("an offset or a length in it is corrupt")
	}
	return err
}

// OpenStream reads the IPC stream format.
func OpenStream(in io.Reader) (_ *Reader, err error) {
	defer Catch(&err)
	r, allocator := new(Reader), new(boundedAllocator)
	stream, err := ipc.NewReaderFromMessageReader(messages{in, allocator, r}, ipc.WithAllocator(allocator))
	if err != nil {
		return nil, plainError(err)
	}
	r.Schema = stream.Schema()
	r.next = func() (arrow.Record, error) {
		if stream.Next() {
			return stream.Record(), nil
		}
		return nil, cmp.Or(stream.Err(), io.EOF)
	}
	return r, nil
}

// messages is an ipc.MessageReader that ends only at the end marker.
type messages struct {
	in        io.Reader
	allocator *boundedAllocator
	reader    *Reader // is told what a Copier needs
}

func (messages) Retain()  {}
func (messages) Release() {}

func (m messages) Message() (_ *ipc.Message, err error) {
	defer Catch(&err)
	prefix := readExactly(m.in, prefixSize)
	length := int64(binary.LittleEndian.Uint32(prefix[4:]))
	if !bytes.HasPrefix(prefix, []byte(continuation)) || length > maxMetadata {
		return nil, errors.New(corrupt)
	}
	if length == 0 {
		extra, _ := io.ReadFull(m.in, prefix)
		if extra > 0 {
			return nil, errors.New("data follows the end of the stream")
		}
		return nil, io.EOF
	}
	metadata := readExactly(m.in, length)
	body := readExactly(m.in, checkMessage(metadata))
	m.allocator.allow(int64(len(body)))
	header := root(metadata).child(messageHeader)
	switch root(metadata).byte(messageKind) {
	case schemaMessage:
		m.reader.RawSchema = RawSchema{table: header}
		metadata = maskUnknownTypes(header)
	case dictionaryMessage:
		m.reader.dictionaryVersion++
	case batchMessage:
		m.reader.codec = codecOf(header)
	}
	return ipc.NewMessage(memory.NewBufferBytes(metadata), memory.NewBufferBytes(body)), nil
}

// readExactly trusts a large length only as far as data keeps coming.
func readExactly(in io.Reader, length int64) []byte {
	data := bytes.NewBuffer(make([]byte, 0, min(length, maxMetadata)+bytes.MinRead))
	_, err := io.CopyN(data, in, length)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		panic("it ends too soon") // The library would take io.EOF for the end of the stream.
	}
	if err != nil {
		panic(err)
	}
	return data.Bytes()
}

// A boundedAllocator refuses what a corrupt length in a batch's body asks for.
type boundedAllocator struct {
	memory.GoAllocator
	limit int64
}

// allow raises the limit to what a body of some length can decompress to.
func (a *boundedAllocator) allow(bodyLength int64) {
	const bestRatio = 1 << 15 // No codec compresses better than zstd at its best.
	a.limit = max(a.limit, min((bodyLength+1)*bestRatio, maxBuffer))
}

func (a *boundedAllocator) Allocate(size int) []byte {
	if int64(size) > a.limit {
		panic("a column's length is corrupt, or over 2 GiB")
	}
	return a.GoAllocator.Allocate(size)
}

func (a *boundedAllocator) Reallocate(size int, old []byte) []byte {
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}
