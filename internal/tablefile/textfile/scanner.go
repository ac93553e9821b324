package textfile

import (
	"bufio"
	"bytes"
	"io"

	"github.com/robotsaudit/robotsaudit/internal/compression"
)

// MaxWindow is the most text that a Scanner holds, and so the longest row.
const MaxWindow = 64 << 20

// A Scanner is a window on a text. The window grows to hold the lines asked for,
// and Advance moves its start.
type Scanner struct {
	Layout Layout
	// LineEnd is '\n', or '\r' in files from old Macs. A '\r' before '\n' is
	// part of its line.
	LineEnd byte

	in     io.Reader
	buffer []byte
	start  int   // the window is buffer[start:]
	offset int64 // where the window starts in the text
	err    error

	text       string // a copy of some of the text, which Text shares among several lines
	textOffset int64

	limits      compression.Limits
	decoderSize int64 // the memory that the decompressor has reserved
}

// NewScanner starts at the first character of a file.
func NewScanner(r io.Reader, limits compression.Limits) (*Scanner, error) {
	s := &Scanner{limits: limits}
	noteDecoder := func(size int64) {
		s.decoderSize = size
		limits.Take(size)
	}
	text, format, err := compression.NewReader(bufio.NewReaderSize(r, bufferSize),
		compression.Limits{MaxWindow: limits.MaxWindow, Reserve: noteDecoder})
	if err != nil {
		return nil, err
	}
	s.Layout.Compression = format
	s.in, s.Layout.encoding = Decode(text)
	head := s.Peek(bufferSize)
	s.LineEnd = lineEndOf(head[:min(len(head), bufferSize)])
	if bytes.HasPrefix(head, []byte(ByteOrderMark)) {
		s.Layout.hasBOM = true
		s.Advance(len(ByteOrderMark))
	}
	return s, nil
}

// lineEndOf returns '\r' if that ends the first line, unless it is a stray one among lines that end with '\n'. A '\n'
// within quotes, as in a table of files, ends no line.
func lineEndOf(head []byte) byte {
	before, _, _ := bytes.Cut(head, []byte("\n"))
	returns := bytes.Count(TrimLineEnd(before), []byte("\r"))
	isQuoted := bytes.Count(before, []byte(`"`))%2 == 1
	if returns > 0 && (isQuoted || bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n"))) {
		return '\r'
	}
	return '\n'
}

// Over returns a Scanner of text that is already in memory.
func Over(text []byte, lineEnd byte) *Scanner {
	return &Scanner{LineEnd: lineEnd, buffer: text, err: io.EOF}
}

// Restart continues a plain file from r, which is at the given offset.
func (s *Scanner) Restart(r io.Reader, offset int64) {
	s.in, s.buffer, s.start, s.offset, s.err = r, s.buffer[:0], 0, offset, nil
}

// Rewrite passes the text, from the start of the window on, through a reader whose lines end with '\n'.
func (s *Scanner) Rewrite(wrap func(io.Reader) io.Reader) {
	text := io.MultiReader(bytes.NewReader(bytes.Clone(s.Window())), s.in)
	s.Restart(wrap(text), s.offset)
	s.LineEnd = '\n'
}

// Window returns the text at hand. It is valid until the next Peek or EndOfLine.
func (s *Scanner) Window() []byte { return s.buffer[s.start:] }

// Text returns the first n bytes of the window as a string. Successive lines share one allocation of a few
// kilobytes, so whoever keeps a part of one for long should clone it.
func (s *Scanner) Text(n int) string {
	const sharedSize = 8 << 10
	at := s.offset - s.textOffset
	if at < 0 || at+int64(n) > int64(len(s.text)) {
		window := s.Window()
		s.text, s.textOffset, at = string(window[:min(max(n, sharedSize), len(window))]), s.offset, 0
	}
	return s.text[at:][:n]
}

// Offset returns the window's place in the text.
func (s *Scanner) Offset() int64 { return s.offset }

// Advance drops the first n bytes of the window.
func (s *Scanner) Advance(n int) {
	s.start += n
	s.offset += int64(n)
}

// Err returns why the text ends with the window: io.EOF, or a fault. It is nil
// while there may be more.
func (s *Scanner) Err() error { return s.err }

// Peek grows the window to at least n bytes, if it can, and returns it.
func (s *Scanner) Peek(n int) []byte {
	for len(s.Window()) < n && s.canGrow() {
		s.grow()
	}
	return s.Window()
}

// EndOfLine returns the place in the window just after the first line end at or
// after from, or the end of the text. whole is false if the line has no end
// within MaxWindow, or a fault cut it; end is then the end of the window.
func (s *Scanner) EndOfLine(from int) (end int, whole bool) {
	for {
		window := s.Window()
		if i := bytes.IndexByte(window[from:], s.LineEnd); i >= 0 {
			return from + i + 1, true
		}
		from = len(window)
		if !s.canGrow() {
			return from, s.err == io.EOF //nolint:errorlint // a wrapped EOF is a cut stream
		}
		s.grow()
	}
}

func (s *Scanner) canGrow() bool { return s.err == nil && len(s.Window()) < MaxWindow }

// grow reads more text into the window.
func (s *Scanner) grow() {
	if len(s.buffer) == cap(s.buffer) {
		// Make room by moving the window to the front, or to a larger buffer if it fills half of this one.
		window := s.Window()
		size := min(max(2*cap(s.buffer), 2*bufferSize), MaxWindow)
		if len(window) >= cap(s.buffer)/2 && size > cap(s.buffer) {
			s.limits.Take(s.decoderSize + int64(cap(s.buffer)+size)) // Both buffers are held during the copy.
			s.buffer = make([]byte, 0, size)
		}
		s.buffer = append(s.buffer[:0], window...)
		s.start = 0
	}
	n, err := s.in.Read(s.buffer[len(s.buffer):cap(s.buffer)])
	s.buffer = s.buffer[:len(s.buffer)+n]
	s.err = err
}

// TrimLineEnd returns a line without the '\r' and '\n' at its end.
func TrimLineEnd(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	return line
}

// SkipSpaces returns the first place from at on where text has no space.
func SkipSpaces[Text string | []byte](text Text, at int) int {
	for at < len(text) && text[at] == ' ' {
		at++
	}
	return at
}

// IsEscaped reports whether an odd number of backslashes precedes text[at].
func IsEscaped[Text string | []byte](text Text, at int) bool {
	start := at
	for start > 0 && text[start-1] == '\\' {
		start--
	}
	return (at-start)%2 == 1
}
