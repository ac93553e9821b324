package tablefile

import (
	"bytes"
	"io"
)

// An input is the file under a table. It remembers a failure to read, so that
// one is never mistaken for damage in the table.
type input struct {
	stream io.Reader
	file   file   // nil when the input can only be read through once
	size   int64  // the file's size, or for a stream the bytes read so far
	magic  []byte // the first magicSize bytes, which Read still returns
	err    error
}

type file interface {
	io.ReadSeeker
	io.ReaderAt
}

const magicSize = 12

func newInput(r io.Reader) (*input, error) {
	in := &input{stream: r}
	if f, ok := r.(file); ok {
		// A pipe is an *os.File too, and fails here.
		if size, err := f.Seek(0, io.SeekEnd); err == nil {
			in.file, in.size = f, size
			in.err = in.seek(0) // a failure makes the read below fail too
		}
	}
	in.magic = make([]byte, magicSize)
	n, _ := io.ReadFull(in, in.magic) // a failure is kept in in.err
	in.magic = in.magic[:n]
	in.stream = io.MultiReader(bytes.NewReader(in.magic), r)
	if in.file == nil {
		in.size = 0 // the magic bytes are counted when they are read again
	}
	return in, in.err
}

// hasGrown reports whether the file says that it has grown past the part that is read, as a log in use does.
func (in *input) hasGrown() bool {
	growing, ok := in.file.(interface{ HasGrown() bool })
	return ok && growing.HasGrown()
}

func (in *input) seek(offset int64) error {
	in.stream = in.file
	_, err := in.file.Seek(offset, io.SeekStart)
	return err
}

func (in *input) Read(p []byte) (int, error) {
	if in.err != nil {
		return 0, in.err
	}
	n, err := in.stream.Read(p)
	if in.file == nil {
		in.size += int64(n)
	}
	return n, in.remember(err)
}

func (in *input) ReadAt(p []byte, offset int64) (int, error) {
	n, err := in.file.ReadAt(p, offset)
	return n, in.remember(err)
}

// remember keeps err if it is the first failure to read, and returns it.
func (in *input) remember(err error) error {
	if err != nil && err != io.EOF && in.err == nil { //nolint:errorlint // a wrapped EOF is a broken transfer
		in.err = err
	}
	return err
}

// rootCause returns the failure to read that lies behind err, or else err.
func (in *input) rootCause(err error) error {
	if err != nil && in.err != nil {
		return in.err
	}
	return err
}
