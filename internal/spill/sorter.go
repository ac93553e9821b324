package spill

// A Sorter turns records into files of a Writer's object. Several Sorters can
// share a Writer, though not concurrently.
type Sorter struct {
	w      *Writer
	budget int64
	buffer buffer
	sorted []SortedFile
}

// NewSorter returns a Sorter that holds about budget bytes at most.
func NewSorter(w *Writer, budget int64) *Sorter {
	return &Sorter{w: w, budget: min(budget, maxBufferSize)}
}

// Add adds a record, and keeps neither slice.
func (s *Sorter) Add(group []byte, order uint64, value []byte) error {
	s.buffer.add(group, order, value)
	if s.buffer.size < s.budget {
		return nil
	}
	_, err := s.Sorted()
	return err
}

// Sorted writes the records still in memory as a file, and returns all the files in order.
func (s *Sorter) Sorted() ([]SortedFile, error) {
	sortedFile, err := s.w.copyFile(s.buffer.drain())
	s.sorted = append(s.sorted, sortedFile...)
	return s.sorted, err
}

// A Scratch sorts records that no other process needs. It writes a temporary file only if they
// outgrow its limit.
type Scratch struct {
	sorter *Sorter
	limits Limits
	temp   *tempFile
}

// NewScratch returns an empty Scratch, which must be closed.
func NewScratch(limits Limits) *Scratch {
	temp := &tempFile{dir: limits.TempDir}
	return &Scratch{NewSorter(NewWriter(temp, tempObject), limits.Bytes), limits, temp}
}

// Add adds a record, and keeps neither slice.
func (s *Scratch) Add(group []byte, order uint64, value []byte) error {
	return s.sorter.Add(group, order, value)
}

// IsEmpty reports whether nothing was added.
func (s *Scratch) IsEmpty() bool { return len(s.sorter.sorted) == 0 && s.sorter.buffer.count == 0 }

// Sorted hands the records of the scratches over to one Cursor, with ties in
// the order of the scratches. Nothing can be added to them afterwards.
func Sorted(scratches ...*Scratch) (*Cursor, error) {
	all := new(Cursor)
	var sources []source
	for _, s := range scratches {
		cursor, err := s.sorted()
		if err != nil {
			all.Close()
			return nil, err
		}
		sources = append(sources, cursor.from)
		all.temps = append(all.temps, cursor.temps...)
	}
	all.from = newMerger(sources)
	return all, nil
}

func (s *Scratch) sorted() (*Cursor, error) {
	if len(s.sorter.sorted) == 0 {
		return &Cursor{from: s.sorter.buffer.drain()}, nil
	}
	sorted, err := s.sorter.Sorted()
	if err != nil {
		return nil, err
	}
	temp := s.temp
	s.temp = nil
	return mergeAndRemove(temp, temp.read, sorted, Range{}, s.limits)
}

// Close removes the temporary file, unless Sorted has passed it to a Cursor.
func (s *Scratch) Close() { s.temp.remove() }
