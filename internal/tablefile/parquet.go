package tablefile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/robotsaudit/robotsaudit/internal/columnar/parquetfile"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// A parquetSource reads the chosen columns of each row group side by side.
type parquetSource struct {
	file    *parquetfile.File
	size    int64
	list    []column
	samples map[int][]string
	readers []*parquetColumn
	batch   int64                // how many rows are read at once
	skips   func(group int) bool // if set, tells the row groups to leave out

	group, endGroup int   // the next row group to read, and the first of the next piece
	left            int64 // rows of the current group not yet read
	row, nextRow    int64 // the numbers in the file of the first row of this batch and of the next
	from, to        int64
}

func openParquet(in *input) (*parquetSource, error) {
	if in.file == nil {
		return nil, errors.New("a Parquet file cannot be read from a pipe or a server that states no length, " +
			"as its index is at its end; save it, and name the file")
	}
	file, err := parquetfile.Open(in, in.size)
	if err != nil {
		return nil, fmt.Errorf("this Parquet file cannot be read: %w", err)
	}
	s := &parquetSource{file: file, size: in.size, batch: batchRows, samples: map[int][]string{}}
	for i := range file.Leaves {
		s.list = append(s.list, describeLeaf(&file.Leaves[i]))
	}
	return s, nil
}

// listLevels matches the levels that writers put between a list and its items, which are no part of a column's name.
var listLevels = regexp.MustCompile(`\.(list\.\w+|bag\.array_element|array)(\.|$)`)

func describeLeaf(leaf *parquetfile.Leaf) column {
	c := column{name: strings.Join(leaf.Path, ".")}
	_, isDecimal := decimalScale(leaf)
	kind := leaf.Type.V
	switch {
	case leaf.MaxRepetition > 0:
		c.name, c.isList = listLevels.ReplaceAllString(c.name, "$2"), kind == format.ByteArray && !isDecimal
	case isDecimal, kind == format.Float, kind == format.Double:
		c.form, c.isDecimal = float, isDecimal
	case kind == format.ByteArray:
		c.form = text
	case kind == format.Int96:
		c.form, c.unit = instant, time.Microsecond
	case kind == format.Int32, kind == format.Int64:
		c.form, c.unit = integerForm(leaf)
		c.isUint64 = kind == format.Int64 && isUnsigned(leaf)
	}
	return c
}

// integerForm goes by the logical type, or by the converted type of older writers.
func integerForm(leaf *parquetfile.Leaf) (form, time.Duration) {
	if unit := leaf.TimestampUnit(); unit != 0 {
		return instant, unit
	}
	switch logical := leaf.LogicalType.Value.(type) {
	case *format.DateType:
		return instant, timetext.Day
	case *format.TimeType:
		if logical.Unit.Value != nil {
			return clock, logical.Unit.Value.Duration()
		}
	}
	switch leaf.ConvertedType.V {
	case deprecated.Date:
		return instant, timetext.Day
	case deprecated.TimeMillis:
		return clock, time.Millisecond
	case deprecated.TimeMicros:
		return clock, time.Microsecond
	}
	return integer, 0
}

func isUnsigned(leaf *parquetfile.Leaf) bool {
	if integerType, ok := leaf.LogicalType.Value.(*format.IntType); ok {
		return !integerType.IsSigned
	}
	return leaf.ConvertedType.V == deprecated.Uint32 || leaf.ConvertedType.V == deprecated.Uint64
}

func decimalScale(leaf *parquetfile.Leaf) (int, bool) {
	if decimal, ok := leaf.LogicalType.Value.(*format.DecimalType); ok {
		return int(decimal.Scale), true
	}
	return int(leaf.Scale.V), leaf.ConvertedType.V == deprecated.Decimal
}

func (s *parquetSource) columns() []column { return s.list }

// sample reads from the first row group, so that all pieces choose alike, or
// from the first that is not damaged: next reports the damage.
func (s *parquetSource) sample(leaf int) ([]string, error) {
	if values, ok := s.samples[leaf]; ok {
		return values, nil
	}
	reader := s.newColumn(leaf)
	var err error
	for group, meta := range s.file.Meta.RowGroups {
		rows := int(min(meta.NumRows, sampleRows))
		err = reader.Start(group, leaf)
		if err == nil {
			err = reader.read(rows)
		}
		if err == nil {
			s.samples[leaf] = reader.sample(rows)
			return s.samples[leaf], nil
		}
	}
	if err != nil {
		err = fmt.Errorf("column %s cannot be read: %w", quote(reader.name), err)
	}
	return nil, err
}

func (s *parquetSource) start(columns []int, from, to int64) (vectors []*vector, _ error) {
	for _, leaf := range columns {
		reader := s.newColumn(leaf)
		s.readers = append(s.readers, reader)
		vectors = append(vectors, reader.vector)
	}
	// A row group belongs to the piece of the file that holds its first byte.
	var starts []int64
	for group := range s.file.Meta.RowGroups {
		start, _ := s.file.GroupExtent(group)
		starts = append(starts, start)
	}
	s.group, s.endGroup = firstGroupFrom(starts, from), firstGroupFrom(starts, max(from, to))
	starts = append(starts, s.size)
	s.to = starts[s.endGroup]
	if from > 0 {
		s.from = starts[s.group]
	}
	for _, group := range s.file.Meta.RowGroups[:s.group] {
		s.nextRow += group.NumRows
	}
	return vectors, nil
}

// firstGroupFrom returns the first row group that starts at or after an offset. Row groups
// that are out of order cannot be shared out by offset, so the first piece gets them all.
func firstGroupFrom(starts []int64, offset int64) int {
	if offset <= 0 {
		return 0
	}
	if !slices.IsSorted(starts) {
		return len(starts)
	}
	group, _ := slices.BinarySearch(starts, offset)
	return group
}

func (s *parquetSource) next() (int, error) {
	if s.left == 0 {
		s.skipGroups()
		if s.group == s.endGroup {
			return 0, io.EOF
		}
		s.left = s.file.Meta.RowGroups[s.group].NumRows
		s.group++
		for _, reader := range s.readers {
			if err := reader.Start(s.group-1, reader.index); err != nil {
				return 0, s.loseGroup(reader, err)
			}
		}
	}
	rows := min(s.left, s.batch)
	for _, reader := range s.readers {
		if err := reader.read(int(rows)); err != nil {
			return 0, s.loseGroup(reader, err)
		}
	}
	s.row = s.nextRow
	s.nextRow += rows
	s.left -= rows
	return int(rows), nil
}

// loseGroup gives up the rest of a row group: past a fault, its columns cannot
// be kept in step.
func (s *parquetSource) loseGroup(reader *parquetColumn, cause error) *problem.Fault {
	detail := fmt.Sprintf("column %s: %v; rows %d to %d are lost (%s)",
		quote(reader.name), cause, s.nextRow+1, s.nextRow+s.left, plaintext.Count(s.left, "row"))
	s.nextRow += s.left
	s.left = 0
	start, _ := s.file.GroupExtent(s.group - 1)
	return &problem.Fault{Code: problem.BadTableData, Offset: start, Detail: detail, Lost: true}
}

func (s *parquetSource) place(row int) place { return place{"row", s.row + int64(row) + 1} }

func (s *parquetSource) span() (start, end int64) { return s.from, s.to }
