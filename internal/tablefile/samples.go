package tablefile

import (
	"archive/tar"
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// SampleKey is the column that holds a sample's key, under the name that WebDataset gives it.
const SampleKey = "__key__"

// TarBlock is the unit in which a tar file is written.
const TarBlock = 512

var errNoSamples = notTableError{errors.New("it is a tar file with no .json member, and so no WebDataset; " +
	"unpack it, and name the folder")}

// Samples reads a WebDataset as JSON Lines. A sample is the members of a tar file that share a key, which is their
// path up to the first dot of their name. Its row is its .json member with the key added. Samples that have no such
// member come last, as rows with only their keys.
type Samples struct {
	// Groups are the stretches of the uncompressed file that have been read, in order.
	Groups []MemberGroup
	// RowsOfKey gives the rows of each key, from 0. It is complete once all rows have been read.
	RowsOfKey map[string][]int

	stream  countingReader
	members *tar.Reader
	content *bufio.Reader // of the current .json member
	line    io.Reader     // is what Read gives next
	rows    int
	ended   bool
}

// A MemberGroup is adjacent members that have one key.
type MemberGroup struct {
	Key string // is empty for members of no sample, such as folders
	End int64  // is the offset after the last member's padding
	Row int    // is that of the group's own .json member, or -1
	// IsGlobal marks a header that applies to all later members.
	IsGlobal bool
}

type countingReader struct {
	io.Reader
	count int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}

// openSamples returns an input that reads the rows of the WebDataset in a tar file.
func openSamples(in *input, limits compression.Limits) (*input, *Samples, error) {
	stream, _, err := compression.NewReader(bufio.NewReaderSize(in, 256<<10), limits)
	if err != nil {
		return nil, nil, err
	}
	s := &Samples{
		RowsOfKey: map[string][]int{}, stream: countingReader{Reader: stream},
		content: bufio.NewReader(nil), line: strings.NewReader(""),
	}
	s.members = tar.NewReader(&s.stream)
	rows, err := newInput(s)
	return rows, s, err
}

// isTar looks for the magic that POSIX and GNU both put in a tar file's first header.
func isTar(in *input) bool {
	const magicAt = 257
	if _, isBinary := binaryFormat(in.magic); isBinary || in.file == nil {
		return false
	}
	start, err := compression.Preview(bufio.NewReaderSize(io.NewSectionReader(in, 0, in.size), 64<<10))
	if err != nil {
		return false
	}
	header := make([]byte, TarBlock)
	_, err = io.ReadFull(start, header)
	return err == nil && (bytes.HasPrefix(header[magicAt:], []byte("ustar\x00")) ||
		bytes.HasPrefix(header[magicAt:], []byte("ustar  \x00")))
}

func (s *Samples) Read(p []byte) (int, error) {
	for {
		n, err := s.line.Read(p)
		if err == io.EOF && !s.ended { //nolint:errorlint // A wrapped EOF is a cut file.
			err = s.nextMember()
		}
		if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, tar.ErrHeader) {
			err = fmt.Errorf("the tar file is corrupt or cut short near byte %d; fetch it again", s.stream.count)
		}
		if n > 0 || err != nil || len(p) == 0 {
			return n, err
		}
	}
}

// nextMember adds the next member to its group. If it gives a row, that becomes the line.
func (s *Samples) nextMember() error {
	header, err := s.members.Next()
	if err == io.EOF { //nolint:errorlint // A wrapped EOF is a cut file.
		return s.end()
	}
	if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // No member is unpacked, so its path does no harm.
		return err
	}
	pax := header.PAXRecords
	if header.Typeflag == tar.TypeGNUSparse || pax["GNU.sparse.major"] != "" || pax["GNU.sparse.size"] != "" {
		return fmt.Errorf("its member %s is sparse; pack the samples again without --sparse", quote(header.Name))
	}
	key, extension := sampleKeyOf(header)
	group := s.groupFor(key, header.Typeflag == tar.TypeXGlobalHeader)
	group.End = s.stream.count
	if header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeCont {
		group.End += header.Size
	}
	group.End += -group.End & (TarBlock - 1)
	if extension != "json" || header.Typeflag != tar.TypeReg {
		return nil
	}
	if group.Row >= 0 {
		return fmt.Errorf("its sample %s has two .json members", quote(key))
	}
	group.Row = s.addRow(key)
	s.line = s.rowOf(key)
	return nil
}

// sampleKeyOf returns a member's key, and the rest of its name in lower case. The "._a.jpg" in which macOS stores
// the attributes of "a.jpg" has the same key.
func sampleKeyOf(header *tar.Header) (key, extension string) {
	folder, name := path.Split(header.Name)
	name, holdsAttributes := strings.CutPrefix(name, "._")
	stem, extension, _ := strings.Cut(name, ".")
	switch {
	case stem == "" || extension == "" || header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader:
		return "", ""
	case holdsAttributes:
		return folder + stem, ""
	}
	return folder + stem, strings.ToLower(extension)
}

func (s *Samples) groupFor(key string, isGlobal bool) *MemberGroup {
	if n := len(s.Groups); n == 0 || s.Groups[n-1].Key != key || s.Groups[n-1].IsGlobal != isGlobal {
		s.Groups = append(s.Groups, MemberGroup{Key: key, Row: -1, IsGlobal: isGlobal})
	}
	return &s.Groups[len(s.Groups)-1]
}

func (s *Samples) addRow(key string) int {
	s.RowsOfKey[key] = append(s.RowsOfKey[key], s.rows)
	s.rows++
	return s.rows - 1
}

// rowOf returns the current member's object on one line, with the key as its first member.
func (s *Samples) rowOf(key string) io.Reader {
	s.content.Reset(s.members)
	start, _ := s.content.Peek(s.content.Size()) // A failure comes again when the next header is read.
	rest, isObject := bytes.CutPrefix(bytes.TrimLeft(start, " \t\r\n"+textfile.ByteOrderMark), []byte("{"))
	if !isObject || bytes.HasPrefix(bytes.TrimSpace(rest), []byte("}")) {
		return strings.NewReader(rowStart(key) + "}\n")
	}
	_, _ = s.content.Discard(len(start) - len(rest)) // These bytes have been peeked.
	return io.MultiReader(strings.NewReader(rowStart(key)+","), oneLine{s.content}, strings.NewReader("\n"))
}

func rowStart(key string) string {
	quoted, _ := json.Marshal(key) // Marshalling a string cannot fail.
	return `{"` + SampleKey + `":` + string(quoted)
}

// oneLine turns line ends into spaces, which in JSON mean the same.
type oneLine struct{ io.Reader }

func (o oneLine) Read(p []byte) (int, error) {
	n, err := o.Reader.Read(p)
	for i, b := range p[:n] {
		if b == '\n' || b == '\r' {
			p[i] = ' '
		}
	}
	return n, err
}

// end checks that the file ends as a whole one does, and makes the rows of the samples that have none.
func (s *Samples) end() error {
	s.ended = true
	if s.rows == 0 {
		return errNoSamples
	}
	if s.stream.count <= s.Groups[len(s.Groups)-1].End {
		return io.ErrUnexpectedEOF // The blocks of zeros that end a tar file are missing.
	}
	if _, err := io.Copy(onlyZeros{}, &s.stream); err != nil {
		return err
	}
	var lines strings.Builder
	for _, group := range s.Groups {
		if group.Key != "" && s.RowsOfKey[group.Key] == nil {
			s.addRow(group.Key)
			lines.WriteString(rowStart(group.Key) + "}\n")
		}
	}
	s.line = strings.NewReader(lines.String())
	return nil
}

type onlyZeros struct{}

func (onlyZeros) Write(p []byte) (int, error) {
	if len(bytes.TrimLeft(p, "\x00")) > 0 {
		return 0, errors.New("data follows the end of the tar file; join tar files with tar -A, and not with cat")
	}
	return len(p), nil
}
