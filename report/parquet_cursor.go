package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

// A cursor walks the values of one leaf column in a row group.
type cursor struct {
	column *column
	index  int // among the file's leaves

	pages  parquet.Pages
	page   parquet.Page
	reader parquet.ValueReader
	buffer []parquet.Value
	values []parquet.Value // the part of buffer that is not yet taken
	unread int64           // by the footer's count
	last   string          // shared by the rows that repeat it
}

func (c *cursor) open(group parquet.RowGroup) {
	if c.pages != nil {
		parquet.Release(c.page)
		_ = c.pages.Close() // only returns buffers to their pool
	} else {
		c.buffer = make([]parquet.Value, 128)
	}
	chunk := group.ColumnChunks()[c.index]
	c.pages, c.page, c.reader, c.values, c.unread = chunk.Pages(), nil, nil, nil, chunk.NumValues()
}

// fill reports whether there is another value, which is then values[0].
func (c *cursor) fill() (bool, error) {
	for len(c.values) == 0 {
		if c.reader == nil {
			parquet.Release(c.page)
			c.page = nil
			page, err := c.pages.ReadPage()
			if errors.Is(err, io.EOF) {
				return false, nil
			} else if err != nil {
				return false, fmt.Errorf("column %s: %w", c.column.name, err)
			}
			c.page, c.reader = page, page.Values()
		}
		n, err := c.reader.ReadValues(c.buffer)
		if c.values = c.buffer[:n]; errors.Is(err, io.EOF) {
			c.reader = nil
		} else if err != nil || n == 0 {
			return false, damaged("column %s: %v", c.column.name, cmp.Or(err, io.ErrNoProgress))
		}
	}
	return true, nil
}

// take returns the next value, which is good until the cursor is used again.
func (c *cursor) take() (parquet.Value, error) {
	if more, err := c.fill(); !more {
		return parquet.Value{}, cmp.Or(err, damaged("column %s has fewer rows than its row group", c.column.name))
	}
	v := c.values[0]
	c.values = c.values[1:]
	c.unread--
	return v, nil
}

func (c *cursor) checkEnd() error {
	more, err := c.fill()
	if more || (err == nil && c.unread != 0) {
		return damaged("column %s does not end with its row group", c.column.name)
	}
	return err
}

// store copies v to the column's field.
func (c *cursor) store(v parquet.Value) {
	stored := value{valid: !v.IsNull()}
	switch kind := c.column.kind; {
	case v.IsNull():
	case kind == kindString || kind == kindBinary:
		if string(v.ByteArray()) != c.last {
			c.last = string(v.ByteArray())
		}
		stored.text = c.last
	case kind == kindInt32:
		stored.number = int64(v.Int32())
	case kind == kindDouble:
		stored = doubleValue(v.Double(), true)
	case kind == kindBool:
		stored = boolValue(v.Boolean(), true)
	default:
		stored.number = v.Int64()
	}
	c.column.field.set(stored)
}
