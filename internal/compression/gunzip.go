package compression

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

// Gunzip undoes gzip if r starts as gzip does, and otherwise gives r's bytes as they are.
// Unlike NewReader it tries no other format, so text that merely starts like one stays text.
func Gunzip(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	magic, _ := buffered.Peek(2) // Any error will come again when the text is read.
	if string(magic) != "\x1f\x8b" {
		return buffered, nil
	}
	text, err := gzip.NewReader(buffered)
	return gzipText{text}, describeGzipError(err)
}

type gzipText struct{ io.Reader }

func (t gzipText) Read(p []byte) (int, error) {
	n, err := t.Reader.Read(p)
	return n, describeGzipError(err)
}

// describeGzipError words damage to the data, and leaves a failure to read it as it is.
func describeGzipError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrHeader) || errors.Is(err, gzip.ErrChecksum) ||
		errors.As(err, new(flate.CorruptInputError)) {
		return fmt.Errorf("its compressed data is corrupt or cut short (%w); fetch the file again", err)
	}
	return err
}
