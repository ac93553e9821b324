package compression

import (
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// NewWriter returns a compressor whose Close does not close out. Go cannot write bzip2, so that becomes gzip. Those
// of gzip and zstd have a method Reset(io.Writer), which starts another member.
func NewWriter(out io.Writer, format Format) (io.WriteCloser, error) {
	switch format {
	case Gzip, Bzip2:
		return gzip.NewWriter(out), nil
	case Zstd:
		return zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithWindowSize(2<<20))
	case XZ:
		return xz.NewWriter(out)
	}
	return plainWriter{out}, nil
}

type plainWriter struct{ io.Writer }

func (plainWriter) Close() error { return nil }
