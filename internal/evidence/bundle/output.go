package bundle

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// makeTempDir returns an absolute path, as an audit needs for supplied files.
func makeTempDir(prefix string) (string, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, prefix)
}

// closeInto closes c, and adds any failure to *err. It is for defer.
func closeInto(err *error, c io.Closer) { *err = errors.Join(*err, c.Close()) }

// An output is a buffered file in the temporary folder. Once a write has failed, Close fails too.
type output struct {
	buffer *bufio.Writer
	file   *os.File
	size   int64
}

func createOutput(path string) (*output, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &output{buffer: bufio.NewWriter(file), file: file}, nil
}

func (o *output) Write(p []byte) (int, error) {
	o.size += int64(len(p))
	return o.buffer.Write(p)
}

func (o *output) Close() error { return errors.Join(o.buffer.Flush(), o.file.Close()) }

func writeOutput(path string, data []byte) error {
	file, err := createOutput(path)
	if err != nil {
		return err
	}
	_, _ = file.Write(data) // Close reports a failure.
	return file.Close()
}
