package split

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"math"
	"sync"

	"github.com/robotsaudit/robotsaudit/internal/store"
)

// maxGap is the most bytes that are read only to let the hash go on. Parquet has short stretches that no reader needs.
const maxGap = 64 << 10

// A hashedObject finds a file's SHA-256 from the reads that copy it, so that a remote file is not fetched once more.
// It hashes each read that continues the bytes hashed so far, and reads whatever is left at the end.
type hashedObject struct {
	store.Object
	position int64 // of the next Read

	mutex  sync.Mutex
	hash   hash.Hash
	hashed int64
	isDone bool
}

func newHashedObject(object store.Object) *hashedObject {
	return &hashedObject{Object: object, hash: sha256.New()}
}

func (h *hashedObject) Read(p []byte) (int, error) {
	n, err := h.Object.Read(p)
	h.add(p[:n], h.position, err == io.EOF) //nolint:errorlint // A wrapped EOF is a failure.
	h.position += int64(n)
	return n, err
}

func (h *hashedObject) Seek(offset int64, whence int) (int64, error) {
	position, err := h.Object.Seek(offset, whence)
	if err == nil {
		h.position = position
	}
	return position, err
}

func (h *hashedObject) ReadAt(p []byte, offset int64) (int, error) {
	n, err := h.Object.ReadAt(p, offset)
	h.add(p[:n], offset, false)
	return n, err
}

func (h *hashedObject) add(data []byte, offset int64, isLast bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if gap := offset - h.hashed; gap > 0 && gap <= maxGap {
		_ = h.readUpTo(offset) // sum tries again, and reports a failure.
	}
	if end := offset + int64(len(data)); offset <= h.hashed && h.hashed <= end {
		h.hash.Write(data[h.hashed-offset:])
		h.hashed, h.isDone = end, h.isDone || isLast
	}
}

func (h *hashedObject) readUpTo(end int64) error {
	const longestRead = 4 << 20
	rest := io.NewSectionReader(h.Object, h.hashed, end-h.hashed)
	n, err := io.CopyBuffer(h.hash, rest, make([]byte, min(end-h.hashed, longestRead)))
	h.hashed += n
	return err
}

// sum returns the SHA-256 in hexadecimal.
func (h *hashedObject) sum() (string, error) {
	end := h.Size()
	if end < 0 {
		end = math.MaxInt64
	}
	if !h.isDone && h.hashed < end {
		if err := h.readUpTo(end); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(h.hash.Sum(nil)), nil
}
