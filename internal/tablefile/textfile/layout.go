package textfile

import (
	"bufio"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/robotsaudit/robotsaudit/internal/compression"
)

const (
	// ByteOrderMark is the mark in UTF-8.
	ByteOrderMark = "\ufeff"
	bufferSize    = 64 << 10
)

// A Layout is how a file stores its text.
type Layout struct {
	Compression compression.Format
	encoding    encoding.Encoding // nil for UTF-8, and whatever else extends ASCII
	hasBOM      bool              // the text starts with a byte order mark
}

// IsPlain reports whether offsets in the text are offsets in the file.
func (l Layout) IsPlain() bool { return l.Compression == compression.None && l.encoding == nil }

// IsDecoded reports whether the file is in UTF-16 or UTF-32.
func (l Layout) IsDecoded() bool { return l.encoding != nil }

// byteOrderMarks lists the encodings that are read besides UTF-8. The mark of UTF-32 starts with that of UTF-16.
var byteOrderMarks = []struct {
	mark     string
	encoding encoding.Encoding
}{
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// Decode returns the text of r in UTF-8, with its byte order mark if it has one, and the encoding that the mark
// names. Text with no mark, or that of UTF-8, is passed on as it is, with a nil encoding.
func Decode(r io.Reader) (io.Reader, encoding.Encoding) {
	in := bufio.NewReader(&stickyReader{r: r})
	start, _ := in.Peek(4) // An error is repeated by the next read.
	for _, known := range byteOrderMarks {
		if strings.HasPrefix(string(start), known.mark) {
			return transform.NewReader(in, known.encoding.NewDecoder()), known.encoding
		}
	}
	return in, nil
}

// A stickyReader repeats its first error, which bufio's Peek would use up.
type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

// CopyName returns the name for what a Writer makes of a file. Go cannot write bzip2, so that becomes gzip.
func CopyName(name string) string {
	if stem, ok := strings.CutSuffix(name, string(compression.Bzip2)); ok {
		return stem + string(compression.Gzip)
	}
	return name
}

// A Writer stores text in a Layout. It keeps its first error for Close.
type Writer struct {
	*bufio.Writer
	stages []io.Closer // the compressor and the encoder, the one nearest the file first
}

// NewWriter returns a Writer whose Close does not close out.
func (l Layout) NewWriter(out io.Writer) (*Writer, error) {
	w := new(Writer)
	add := func(stage io.WriteCloser) {
		out = stage
		w.stages = append(w.stages, stage)
	}
	compressor, err := compression.NewWriter(out, l.Compression)
	if err != nil {
		return nil, err
	}
	add(compressor)
	if l.encoding != nil {
		add(transform.NewWriter(out, l.encoding.NewEncoder()))
	}
	w.Writer = bufio.NewWriterSize(out, bufferSize)
	if l.hasBOM {
		_, _ = w.WriteString(ByteOrderMark) // only buffered
	}
	return w, nil
}

// Close writes what is buffered and ends the compressed stream.
func (w *Writer) Close() error {
	err := w.Flush()
	for i := len(w.stages) - 1; i >= 0 && err == nil; i-- {
		err = w.stages[i].Close()
	}
	return err
}
