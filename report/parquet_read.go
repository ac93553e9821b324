package report

import (
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// maxWindowBytes is the largest row group that is read in one piece. Only a
// file that another program rewrote has larger ones.
const maxWindowBytes = 32 << 20

// A parquetDecoder reads with parquet-go, a cursor to each leaf column: Arrow
// v15's reader loses rows of files that other programs write.
type parquetDecoder struct {
	window   *window
	file     *parquet.File
	columns  []parquetColumn // those that the file has
	rowsLeft int64
}

type parquetColumn struct {
	*column
	cursors []*cursor // one, or one for each member that the file has
	// itemLevel is the definition level from which a list has an item.
	itemLevel int
}

func newParquetDecoder(w *window, columns []column) (*parquetDecoder, error) {
	file, err := parquet.OpenFile(w, w.size, parquet.SkipMagicBytes(true),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
	if err != nil {
		return nil, err
	}
	d := &parquetDecoder{window: w, file: file}
	for i := range columns {
		if found := file.Root().Column(columns[i].name); found != nil {
			bound, err := bindParquet(&columns[i], found)
			if err != nil {
				return nil, err
			}
			d.columns = append(d.columns, bound)
		}
	}
	if len(d.columns) == 0 {
		return nil, errNoColumns
	}
	return d, d.checkFooter()
}

// checkFooter compares what the footer, which has no checksum, says twice.
func (d *parquetDecoder) checkFooter() error {
	var rows int64
	paths := d.file.Schema().Columns()
	for _, group := range d.file.Metadata().RowGroups {
		rows += group.NumRows
		samePath := func(chunk format.ColumnChunk, path []string) bool {
			return slices.Equal(chunk.MetaData.PathInSchema, path)
		}
		if group.NumRows < 0 || !slices.EqualFunc(group.Columns, paths, samePath) {
			return damaged("a row group does not fit the schema")
		}
	}
	if rows != d.file.NumRows() {
		return damaged("its row groups have %d rows, not %d", rows, d.file.NumRows())
	}
	return nil
}

func bindParquet(c *column, found *parquet.Column) (parquetColumn, error) {
	bound := parquetColumn{column: c}
	if c.list == nil {
		return bound, bound.addCursor(c, found, 0)
	}
	// A list is a group around a repeated group around the item.
	if len(found.Columns()) != 1 || !found.Columns()[0].Repeated() || len(found.Columns()[0].Columns()) != 1 {
		return bound, wrongType(c, found.Type())
	}
	bound.itemLevel = found.Columns()[0].MaxDefinitionLevel()
	item := found.Columns()[0].Columns()[0]
	if c.kind == kindStrings {
		return bound, bound.addCursor(&c.members[0], item, 1)
	}
	for i := range c.members {
		if member := item.Column(c.members[i].name); member != nil {
			if err := bound.addCursor(&c.members[i], member, 1); err != nil {
				return bound, err
			}
		}
	}
	if len(bound.cursors) == 0 {
		return bound, wrongType(c, item.Type())
	}
	return bound, nil
}

func (p *parquetColumn) addCursor(c *column, found *parquet.Column, depth int) error {
	t := found.Type()
	// Both libraries number the physical types as the format does.
	if !found.Leaf() || found.MaxRepetitionLevel() != depth || int(t.Kind()) != int(physicalTypes[c.kind]) ||
		(c.kind == kindTimestamp && !isMicroseconds(t)) {
		return wrongType(c, t)
	}
	p.cursors = append(p.cursors, &cursor{column: c, index: found.Index()})
	return nil
}

func isMicroseconds(t parquet.Type) bool {
	return t.String() == parquet.TimestampAdjusted(parquet.Microsecond, true).Type().String() ||
		t.String() == parquet.TimestampAdjusted(parquet.Microsecond, false).Type().String()
}

func (d *parquetDecoder) groups() int { return len(d.file.RowGroups()) }

func (d *parquetDecoder) mayMatch(group int, c condition) (bool, error) {
	i := slices.IndexFunc(d.columns, func(p parquetColumn) bool { return p.column == c.column })
	if i < 0 {
		return false, nil
	}
	tested := d.columns[i].cursors[0]
	metadata := &d.file.Metadata().RowGroups[group]
	statistics := metadata.Columns[tested.index].MetaData.Statistics
	if len(statistics.MaxValue) > 0 && (c.value < string(statistics.MinValue) || c.value > string(statistics.MaxValue)) {
		return false, nil
	}
	if err := d.load(metadata.Columns[tested.index:][:1]); err != nil {
		return false, err
	}
	tested.open(d.file.RowGroups()[group])
	for range metadata.NumRows {
		v, err := tested.take()
		if err != nil || string(v.ByteArray()) == c.value {
			return true, err
		}
	}
	return false, tested.checkEnd()
}

// load brings column chunks into the window.
func (d *parquetDecoder) load(chunks []format.ColumnChunk) error {
	start, end := int64(math.MaxInt64), int64(0)
	for i := range chunks {
		chunk := &chunks[i].MetaData
		offset := chunk.DataPageOffset
		if chunk.DictionaryPageOffset > 0 {
			offset = chunk.DictionaryPageOffset
		}
		start, end = min(start, offset), max(end, offset+chunk.TotalCompressedSize)
	}
	if end-start > maxWindowBytes {
		return nil
	}
	_, err := d.window.load(start, end-start)
	return err
}

func (d *parquetDecoder) open(group int) (int64, error) {
	metadata := &d.file.Metadata().RowGroups[group]
	if metadata.NumRows == 0 {
		return 0, nil
	}
	for _, c := range d.columns {
		for _, cursor := range c.cursors {
			cursor.open(d.file.RowGroups()[group])
		}
	}
	d.rowsLeft = metadata.NumRows
	return d.rowsLeft, d.load(metadata.Columns)
}

func (d *parquetDecoder) next() error {
	d.rowsLeft--
	for i := range d.columns {
		c := &d.columns[i]
		if err := c.read(); err != nil {
			return err
		}
		if d.rowsLeft > 0 {
			continue
		}
		for _, cursor := range c.cursors {
			if err := cursor.checkEnd(); err != nil {
				return err
			}
		}
	}
	return nil
}

// read fills the column's field, or its list, from one row.
func (p *parquetColumn) read() error {
	for {
		var v parquet.Value
		for _, cursor := range p.cursors {
			var err error
			if v, err = cursor.take(); err != nil {
				return err
			}
			cursor.store(v)
		}
		if p.list == nil || v.DefinitionLevel() < p.itemLevel {
			return nil
		}
		p.list.push()
		first := p.cursors[0]
		if more, err := first.fill(); !more || first.values[0].RepetitionLevel() == 0 {
			return err
		}
	}
}
