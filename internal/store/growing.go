package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"time"
)

// Growing returns an Entry for the first e.Size bytes of a local file that may be appended to, as a log in use is.
// It returns any other Entry as it is.
func Growing(e Entry) Entry {
	if IsRemote(e.Address) || e.Size < 0 || e.IsFolder {
		return e
	}
	file, err := os.Open(e.Address)
	if err == nil { // Any failure comes again when the file is opened.
		e.Ends = digestOfEnds(file, e.Size)
		_ = file.Close()
	}
	return e
}

// digestOfEnds hashes both ends of the first size bytes of a file. A log that has been rotated, or emptied and written
// again, has other lines there. It returns "" if they cannot be read.
func digestOfEnds(file io.ReaderAt, size int64) string {
	length := min(size, 1<<10)
	ends := make([]byte, 2*length)
	for i, offset := range []int64{0, size - length} {
		if _, err := file.ReadAt(ends[int64(i)*length:][:length], offset); err != nil {
			return ""
		}
	}
	sum := sha256.Sum256(ends)
	return hex.EncodeToString(sum[:16])
}

// A growingObject is the start of a local file, which ends where the file did when it was listed.
type growingObject struct {
	*io.SectionReader
	file  *os.File
	entry Entry
}

func (o *growingObject) verify() error {
	if digestOfEnds(o.file, o.entry.Size) != o.entry.Ends {
		return fmt.Errorf("%s: %w", o.entry.Address, ErrChanged)
	}
	return nil
}

func (o *growingObject) Verify() error { return markChangedWhileRead(o.verify()) }

func (o *growingObject) Close() error { return o.file.Close() }

// writersPause is how long after its last write a file is given to grow. A short audit would otherwise often fall
// between two writes of one line.
const writersPause = time.Second

// HasGrown reports whether o is the start of a file that now has more bytes. It may wait for up to writersPause.
func HasGrown(o Object) bool {
	growing, ok := o.(*growingObject)
	if !ok {
		return false
	}
	info, err := growing.file.Stat()
	if err == nil && info.Size() == growing.entry.Size {
		time.Sleep(writersPause - time.Since(info.ModTime()).Abs())
		info, err = growing.file.Stat()
	}
	return err == nil && info.Size() > growing.entry.Size
}
