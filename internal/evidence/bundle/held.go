package bundle

import (
	"bytes"
	"io"
	"math"
	"os"

	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
)

// heldBytes keeps a record until it is known whether the bundle needs it. What masking may change is in memory.
type heldBytes struct {
	tempDir string
	start   []byte
	rest    *os.File
	err     error // of the temporary file
}

func (h *heldBytes) Write(p []byte) (n int, _ error) {
	if len(h.start) < records.MaskedPrefix {
		h.start = append(h.start, p...)
		return len(p), nil
	}
	if h.rest == nil {
		h.rest, h.err = os.CreateTemp(h.tempDir, "record")
	}
	if h.err == nil {
		n, h.err = h.rest.Write(p)
	}
	return n, h.err
}

func (h *heldBytes) open() io.Reader {
	if h.rest == nil {
		return bytes.NewReader(h.start)
	}
	return io.MultiReader(bytes.NewReader(h.start), io.NewSectionReader(h.rest, 0, math.MaxInt64))
}

// release frees the temporary file. If that fails, the file goes with its folder.
func (h *heldBytes) release() {
	if h.rest != nil {
		_ = h.rest.Close()
		_ = os.Remove(h.rest.Name())
	}
}
