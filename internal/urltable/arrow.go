package urltable

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/arrow/memory"
)

const (
	arrowContinuation = "\xff\xff\xff\xff"
	arrowEndOfStream  = arrowContinuation + "\x00\x00\x00\x00"
	maxArrowBuffer    = 2 << 30
)

func isArrowFile(magic []byte) bool { return bytes.HasPrefix(magic, []byte("ARROW1\x00\x00")) }

// isArrowStream looks for a message's marker and length, and its root within that length.
func isArrowStream(magic []byte) bool {
	if len(magic) < magicSize || string(magic[:4]) != arrowContinuation {
		return false
	}
	length, root := binary.LittleEndian.Uint32(magic[4:]), binary.LittleEndian.Uint32(magic[8:])
	return length%8 == 0 && length < 1<<26 && root > 0 && root < length
}

// An arrowSource reads an IPC file or stream, one record batch at a time.
type arrowSource struct {
	in     *input
	list   []column
	paths  [][]int // to each column through the structs around it
	read   func() (arrow.Record, error)
	record arrow.Record // nil before the first and after the last
	err    error        // what ended the records

	chosen  []int
	vectors []*vector
	at      int   // the next row of record
	row     int64 // in the table: the first of the batch
	nextRow int64
	skipped bool // the table belongs to another piece
}

func openArrow(in *input) (*arrowSource, error) {
	s := &arrowSource{in: in}
	open := s.openStream
	if isArrowFile(in.magic) {
		if open = s.openFile; in.file == nil {
			return nil, errors.New("an Arrow file cannot be read from a pipe, as its index is at its end; name the file, or send an Arrow stream")
		}
	}
	if err := recovering(open); err != nil {
		return nil, fmt.Errorf("this Arrow file is corrupt or cut short: %w", err)
	}
	return s, nil
}

// recovering runs code of Arrow's, which panics on corrupt data.
func recovering(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return run()
}

// A boundedAllocator keeps a corrupt length from ending the process. Like the
// allocator within it, it never reuses memory, so strings outlive their batch.
type boundedAllocator struct{ memory.GoAllocator }

func (a *boundedAllocator) Allocate(size int) []byte {
	if size > maxArrowBuffer {
		panic("a record batch is over 2 GiB")
	}
	return a.GoAllocator.Allocate(size)
}

func (a *boundedAllocator) Reallocate(size int, old []byte) []byte {
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}

func (s *arrowSource) openFile() error {
	file, err := ipc.NewFileReader(io.NewSectionReader(s.in, 0, s.in.size), ipc.WithAllocator(new(boundedAllocator)))
	if err != nil {
		return err
	}
	s.describe(file.Schema().Fields(), "", nil)
	batch := 0
	s.read = func() (arrow.Record, error) {
		if batch == file.NumRecords() {
			return nil, io.EOF
		}
		record, err := file.RecordAt(batch)
		if batch++; err != nil {
			return nil, fmt.Errorf("record batch %d: %w", batch, err)
		}
		return record, nil
	}
	return nil
}

func (s *arrowSource) openStream() error {
	in := &tailReader{in: bufio.NewReaderSize(s.in, 1<<20)}
	stream, err := ipc.NewReader(in, ipc.WithAllocator(new(boundedAllocator)))
	if err != nil {
		return err
	}
	if stream == nil || stream.Schema() == nil {
		return errors.New("it has no schema")
	}
	s.describe(stream.Schema().Fields(), "", nil)
	s.read = func() (arrow.Record, error) {
		if stream.Next() {
			return stream.Record(), nil
		}
		if stream.Err() != nil {
			return nil, stream.Err()
		}
		// The library takes a cut between two reads, or zeros, for the end.
		if _, err := in.in.Peek(1); string(in.tail) != arrowEndOfStream || err == nil {
			return nil, errors.New("the stream does not end with its end marker")
		}
		return nil, io.EOF
	}
	return nil
}

// A tailReader remembers the last bytes read.
type tailReader struct {
	in   *bufio.Reader
	tail []byte
}

func (r *tailReader) Read(p []byte) (int, error) {
	const size = len(arrowEndOfStream)
	n, err := r.in.Read(p)
	r.tail = append(r.tail, p[max(0, n-size):n]...)
	r.tail = r.tail[max(0, len(r.tail)-size):]
	return n, err
}

func (s *arrowSource) describe(fields []arrow.Field, prefix string, parent []int) {
	for i, field := range fields {
		path := append(parent[:len(parent):len(parent)], i)
		if group, ok := field.Type.(*arrow.StructType); ok {
			s.describe(group.Fields(), prefix+field.Name+".", path)
			continue
		}
		form, unit := arrowForm(field.Type)
		s.list, s.paths = append(s.list, column{prefix + field.Name, form, unit}), append(s.paths, path)
	}
}

func (s *arrowSource) columns() []column { return s.list }

// available returns how many rows can be read at once, moving on to the next
// record batch if need be. It is 0 at the end.
func (s *arrowSource) available() int {
	for s.err == nil && (s.record == nil || s.at >= int(s.record.NumRows())) {
		s.at = 0
		s.err = recovering(func() (err error) {
			s.record, err = s.read()
			return err
		})
	}
	if s.err != nil {
		return 0
	}
	return min(int(s.record.NumRows())-s.at, batchRows)
}

func (s *arrowSource) fill(v *vector, column, rows int) {
	if s.err == nil {
		s.err = recovering(func() error {
			fillFromArrow(v, s.record, s.paths[column], s.at, rows)
			return nil
		})
	}
}

func (s *arrowSource) sample(column int) ([]string, error) {
	v, rows := newVector(s.list[column]), s.available()
	if s.fill(v, column, rows); s.err != nil {
		return nil, nil // next reports it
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
		s.at, s.row, s.nextRow = s.at+rows, s.nextRow, s.nextRow+int64(rows)
		return rows, nil
	}
	cause := s.err
	if s.err = io.EOF; cause == io.EOF { //nolint:errorlint // a wrapped EOF is a cut file
		return 0, io.EOF
	}
	detail := fmt.Sprintf("the table is corrupt or cut short (%v); any rows from row %d on are lost", cause, s.nextRow+1)
	return 0, &Fault{Code: BadTableData, Offset: -1, Detail: detail, Lost: true}
}

func (s *arrowSource) place(row int) string { return fmt.Sprintf("row %d", s.row+int64(row)+1) }

func (s *arrowSource) span() (start, end int64) {
	if s.skipped {
		start = s.in.size
	}
	return start, s.in.size
}
