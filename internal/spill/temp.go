package spill

import (
	"fmt"
	"os"
)

const tempObject = "(temporary)"

// A tempFile is made on its first write.
type tempFile struct {
	dir      string
	file     *os.File
	unlinked bool
}

func (t *tempFile) Write(p []byte) (int, error) {
	if t.file == nil {
		file, err := os.CreateTemp(t.dir, "robotsaudit-*.spill")
		if err != nil {
			return 0, tempError(err)
		}
		// Where an open file can be unlinked, not even a kill leaves it behind.
		t.file, t.unlinked = file, os.Remove(file.Name()) == nil
	}
	n, err := t.file.Write(p)
	return n, tempError(err)
}

func tempError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; --temp-dir moves temporary files", err)
}

func (t *tempFile) read(_ string, offset int64, p []byte) error {
	_, err := t.file.ReadAt(p, offset)
	return tempError(err)
}

// remove does nothing to a nil or unmade file. What it holds is no longer
// needed, so a failure here costs only disk space.
func (t *tempFile) remove() {
	if t == nil || t.file == nil {
		return
	}
	_ = t.file.Close()
	if !t.unlinked {
		_ = os.Remove(t.file.Name())
	}
	t.file = nil
}

// A Shelf keeps byte strings for later, in memory up to its limit and then on disk.
type Shelf struct {
	free   int64
	offset int64
	temp   tempFile
}

// An Item is a byte string on a Shelf.
type Item struct {
	data   []byte
	offset int64
	size   int
}

// NewShelf returns an empty Shelf, which must be closed.
func NewShelf(limits Limits) *Shelf {
	return &Shelf{free: limits.Bytes, temp: tempFile{dir: limits.TempDir}}
}

// Put keeps a copy of data.
func (s *Shelf) Put(data []byte) (Item, error) {
	if int64(len(data)) <= s.free {
		s.free -= int64(len(data))
		return Item{data: append([]byte{}, data...)}, nil
	}
	item := Item{offset: s.offset, size: len(data)}
	s.offset += int64(len(data))
	_, err := s.temp.Write(data)
	return item, err
}

// Get returns an item's bytes, which must not be changed.
func (s *Shelf) Get(item Item) ([]byte, error) {
	if item.data != nil {
		return item.data, nil
	}
	data := make([]byte, item.size)
	return data, s.temp.read(tempObject, item.offset, data)
}

// Close frees the Shelf's temporary file.
func (s *Shelf) Close() { s.temp.remove() }
