package tablefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/robotsaudit/robotsaudit/internal/columnar/arrowipc"
	"github.com/robotsaudit/robotsaudit/internal/problem"
)

// An arrowSource reads an IPC file or stream, one record batch at a time.
type arrowSource struct {
	in      *input
	list    []column
	paths   [][]int // to each column through the structs around it
	batches *arrowipc.Reader
	record  arrow.Record // nil before the first and after the last
	err     error        // what ended the records

	chosen  []int
	vectors []*vector
	at      int   // the next row of record
	row     int64 // the number in the table of the batch's first row
	nextRow int64
	skipped bool // the table belongs to another piece
}

func openArrow(in *input) (*arrowSource, error) {
	if in.file == nil && !arrowipc.IsStream(in.magic) {
		return nil, errors.New("an Arrow file cannot be read from a pipe or a server that states no length, " +
			"as its index is at its end; name the file, or send an Arrow stream")
	}
	batches, err := openBatches(in)
	if err != nil {
		return nil, fmt.Errorf("this Arrow file is corrupt or cut short: %w", err)
	}
	s := &arrowSource{in: in, batches: batches}
	s.describe(s.batches.Schema.Fields(), "", nil)
	return s, nil
}

func openBatches(in *input) (*arrowipc.Reader, error) {
	if arrowipc.IsStream(in.magic) {
		return arrowipc.OpenStream(bufio.NewReaderSize(in, 64<<10))
	}
	file, err := arrowipc.OpenFile(io.NewSectionReader(in, 0, in.size))
	if err != nil {
		return nil, err
	}
	return &file.Reader, nil
}

// describe lists the columns. Each member of a struct is a column of its own.
func (s *arrowSource) describe(fields []arrow.Field, prefix string, parent []int) {
	for i, field := range fields {
		path := append(parent[:len(parent):len(parent)], i)
		if group, ok := field.Type.(*arrow.StructType); ok {
			s.describe(group.Fields(), prefix+field.Name+".", path)
			continue
		}
		s.list = append(s.list, arrowColumn(prefix+field.Name, field.Type))
		s.paths = append(s.paths, path)
	}
}

func (s *arrowSource) columns() []column { return s.list }

// available returns how many rows can be read at once, moving on to the next
// record batch if need be. It is 0 at the end.
func (s *arrowSource) available() int {
	for s.err == nil && (s.record == nil || s.at >= int(s.record.NumRows())) {
		s.at = 0
		s.record, s.err = s.batches.Next()
	}
	if s.err != nil {
		return 0
	}
	return min(int(s.record.NumRows())-s.at, batchRows)
}

func (s *arrowSource) fill(v *vector, column, rows int) {
	if s.err == nil {
		defer arrowipc.Catch(&s.err)
		fillFromArrow(v, s.record, s.paths[column], s.at, rows)
	}
}

func (s *arrowSource) sample(column int) ([]string, error) {
	v, rows := newVector(s.list[column]), s.available()
	s.fill(v, column, rows)
	if s.err != nil {
		rows = 0 // The error is left for next to report.
	}
	return v.sample(rows), nil
}

func (s *arrowSource) start(columns []int, from, _ int64) ([]*vector, error) {
	s.chosen, s.skipped = columns, from > 0
	for _, column := range columns {
		s.vectors = append(s.vectors, newVector(s.list[column]))
	}
	return s.vectors, nil
}

func (s *arrowSource) next() (int, error) {
	if s.skipped {
		return 0, io.EOF
	}
	rows := s.available()
	for i, column := range s.chosen {
		s.fill(s.vectors[i], column, rows)
	}
	if s.err == nil {
		s.at += rows
		s.row = s.nextRow
		s.nextRow += int64(rows)
		return rows, nil
	}
	cause := s.err
	s.err = io.EOF
	if cause == io.EOF { //nolint:errorlint // A wrapped EOF means a cut file.
		return 0, io.EOF
	}
	detail := fmt.Sprintf("the table is corrupt or cut short (%v); any rows from row %d on are lost",
		cause, s.nextRow+1)
	return 0, &problem.Fault{Code: problem.BadTableData, Offset: -1, Detail: detail, Lost: true}
}

func (s *arrowSource) place(row int) place { return place{"row", s.row + int64(row) + 1} }

func (s *arrowSource) span() (start, end int64) {
	if s.skipped {
		start = s.in.size
	}
	return start, s.in.size
}

// Arrow returns the batches under the table, or nil for other formats. The current batch is that of the current row.
func (r *Reader) Arrow() *arrowipc.Reader {
	if table, ok := r.file.(*arrowSource); ok {
		return table.batches
	}
	return nil
}
