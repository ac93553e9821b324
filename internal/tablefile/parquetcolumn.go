package tablefile

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"

	"github.com/parquet-go/parquet-go/format"

	"github.com/robotsaudit/robotsaudit/internal/columnar/parquetfile"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// A parquetColumn fills a vector from a leaf.
type parquetColumn struct {
	*parquetfile.Column
	*vector
	leaf  *parquetfile.Leaf
	index int
	// items are those read so far of a list's row, if it has begun.
	items  []byte
	inList bool
}

func (s *parquetSource) newColumn(leaf int) *parquetColumn {
	c := &parquetColumn{
		Column: s.file.NewColumn(), vector: newVector(s.list[leaf]), leaf: &s.file.Leaves[leaf], index: leaf,
	}
	if c.form != text { // Values are read as they are stored, and then converted.
		c.texts = make([]string, batchRows)
		c.integers = make([]int64, batchRows)
		c.null = make([]bool, batchRows)
	}
	return c
}

func (c *parquetColumn) read(rows int) error {
	if c.isList {
		return c.readLists(rows)
	}
	switch c.leaf.Type.V {
	case format.ByteArray, format.FixedLenByteArray, format.Int96:
		if err := c.ReadStrings(c.texts[:rows], c.limit); err != nil {
			return err
		}
		c.convertBytes(rows)
	default:
		if err := c.ReadNumbers(c.integers[:rows], c.null[:rows]); err != nil {
			return err
		}
		if c.form == instant && c.IsAllPositive() && c.hasZero(rows) {
			return errors.New("a page holds a time of zero, which the footer rules out")
		}
		c.convertNumbers(rows)
	}
	return nil
}

// Start begins the column's chunk in a row group.
func (c *parquetColumn) Start(group, leaf int) error {
	c.items, c.inList = c.items[:0], false
	return c.Column.Start(group, leaf)
}

// readLists joins the items of each row. A row ends where the next starts, or with the chunk.
func (c *parquetColumn) readLists(rows int) error {
	for row := 0; row < rows; {
		entry, ok, err := c.Next()
		if err != nil {
			return err
		}
		if !ok && !c.inList {
			return errors.New("it has too few rows")
		}
		if c.inList && entry.Repetition == 0 {
			c.texts[row], c.items = string(c.items), c.items[:0]
			row++
		}
		c.inList = ok
		c.items = append(append(c.items, entry.Value[:min(len(entry.Value), c.limit)]...), itemSeparator...)
	}
	return nil
}

// hasZero finds a zeroed page of numbers, which without a checksum is well formed.
func (c *parquetColumn) hasZero(rows int) bool {
	for i, number := range c.integers[:rows] {
		if number == 0 && !c.null[i] {
			return true
		}
	}
	return false
}

func (c *parquetColumn) convertBytes(rows int) {
	switch c.form {
	case instant:
		for i, value := range c.texts[:rows] {
			c.null[i] = value == ""
			if !c.null[i] {
				c.integers[i] = int96Micros(value)
			}
		}
	case float:
		scale, _ := decimalScale(c.leaf)
		for i, value := range c.texts[:rows] {
			c.floats[i] = math.NaN() // An empty value is a null.
			if value != "" {
				c.setDecimal(i, bigEndianNumber(value), scale)
			}
		}
	}
}

// int96Micros reads the nanoseconds of a day, then its Julian day number.
func int96Micros(value string) int64 {
	const unixDay, mostDays = 2440588, 1 << 20
	nanos := int64(binary.LittleEndian.Uint64([]byte(value[:8])))
	day := int64(binary.LittleEndian.Uint32([]byte(value[8:]))) - unixDay
	return min(day, mostDays)*timetext.Day.Microseconds() + nanos/1e3
}

// bigEndianNumber reads two's complement. No decimal takes more than 32 bytes, so any more only extend the sign.
func bigEndianNumber(value string) *big.Int {
	value = value[max(0, len(value)-32):]
	x := new(big.Int).SetBytes([]byte(value))
	if int8(value[0]) < 0 {
		x.Sub(x, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
	}
	return x
}

func (c *parquetColumn) convertNumbers(rows int) {
	if c.leaf.Width == 4 && isUnsigned(c.leaf) {
		for i, number := range c.integers[:rows] {
			c.integers[i] = int64(uint32(number))
		}
	}
	if c.form != float {
		return
	}
	scale, _ := decimalScale(c.leaf)
	for i, number := range c.integers[:rows] {
		switch {
		case c.null[i]:
			c.floats[i] = math.NaN()
		case c.leaf.Type.V == format.Float:
			c.floats[i] = float64(math.Float32frombits(uint32(number)))
		case c.leaf.Type.V == format.Double:
			c.floats[i] = math.Float64frombits(uint64(number))
		default:
			c.setDecimal(i, big.NewInt(number), scale)
		}
	}
}
