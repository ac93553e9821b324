package report

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/apache/arrow/go/v15/parquet/schema"
)

const (
	parquetMagic = "PAR1"
	pageBytes    = 256 << 10
)

// The ways in which a column chunk is encoded.
var (
	pagedProperties = parquetProperties(parquet.WithDataPageSize(pageBytes), parquet.WithBatchSize(256))
	// Arrow would cut a page in the middle of a list, which some readers mishandle.
	onePageProperties = parquetProperties()
	// A dictionary never overflows, since a row group is bounded: Arrow's
	// fallback to plain pages makes the footer vary from run to run.
	dictionaryProperties = parquetProperties(parquet.WithDictionaryDefault(true), parquet.WithDictionaryPageSizeLimit(math.MaxInt32))
)

func parquetProperties(options ...parquet.WriterProperty) *parquet.WriterProperties {
	return parquet.NewWriterProperties(append([]parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Zstd),
		parquet.WithDictionaryDefault(false),
		parquet.WithStats(false), // see leaf.statistics
		parquet.WithDataPageSize(math.MaxInt32),
		parquet.WithBatchSize(math.MaxInt32),
	}, options...)...)
}

// A parquetEncoder gathers a row group column by column, and hands it to
// Arrow's column writers. It stands in for Arrow's file writer, which offers no
// way to supply a pageWriter.
type parquetEncoder struct {
	sink    *sink
	footer  *metadata.FileMetaDataBuilder
	leaves  []*leaf // all, in the file's order
	scalars []*leaf
	lists   []listLeaves
	groups  int
}

type listLeaves struct {
	list    list
	members []*leaf
}

func newParquetEncoder(s *sink, columns []column) *parquetEncoder {
	root := schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, parquetNodes(columns), -1))
	e := &parquetEncoder{sink: s, footer: metadata.NewFileMetadataBuilder(schema.NewSchema(root), pagedProperties, nil)}
	for _, c := range columns {
		if c.list == nil {
			l := newLeaf(c, false)
			e.scalars, e.leaves = append(e.scalars, l), append(e.leaves, l)
			continue
		}
		var members []*leaf
		for _, member := range c.members {
			members = append(members, newLeaf(member, true))
		}
		e.lists, e.leaves = append(e.lists, listLeaves{c.list, members}), append(e.leaves, members...)
	}
	_, _ = s.Write([]byte(parquetMagic)) // the sink keeps the error
	return e
}

func (e *parquetEncoder) add() (bytes int) {
	for _, l := range e.scalars {
		bytes += l.add()
	}
	for _, c := range e.lists {
		items := c.list.len()
		if items == 0 {
			for _, l := range c.members {
				bytes += l.addEmptyList()
			}
		}
		for i := range items {
			c.list.load(i)
			for _, l := range c.members {
				bytes += l.addItem(i)
			}
		}
	}
	return bytes
}

func (e *parquetEncoder) flush(rows int) error {
	group := e.footer.AppendRowGroup()
	group.SetNumRows(rows)
	var uncompressed int64
	for _, l := range e.leaves {
		chunk := group.NextColumnChunk()
		if statistics := l.statistics(); statistics.IsSet() {
			chunk.SetStats(statistics)
		}
		pages := newPageWriter(e.sink, chunk)
		columnWriter := file.NewColumnChunkWriter(chunk, pages, l.properties())
		if err := l.writeTo(columnWriter); err != nil {
			return err
		}
		if err := columnWriter.Close(); err != nil {
			return err
		}
		uncompressed += pages.chunkInfo.UncompressedSize
		l.reset()
	}
	e.groups++
	// Only encryption depends on the ordinal.
	return group.Finish(uncompressed, int16(min(e.groups-1, math.MaxInt16)))
}

func (e *parquetEncoder) finish() error {
	footer, err := e.footer.Finish()
	if err != nil {
		return err
	}
	start := e.sink.offset
	if _, err := footer.WriteTo(e.sink, nil); err != nil {
		return err
	}
	tail := binary.LittleEndian.AppendUint32(nil, uint32(e.sink.offset-start))
	_, err = e.sink.Write(append(tail, parquetMagic...))
	return err
}

func parquetNodes(columns []column) schema.FieldList {
	nodes := make(schema.FieldList, len(columns))
	for i, c := range columns {
		nodes[i] = parquetNode(c)
	}
	return nodes
}

func parquetNode(c column) schema.Node {
	repetition := parquet.Repetitions.Required
	if c.is(nullable) {
		repetition = parquet.Repetitions.Optional
	}
	var logical schema.LogicalType = schema.NoLogicalType{}
	switch c.kind {
	case kindStrings:
		return schema.MustGroup(schema.ListOfWithName(c.name, parquetNode(c.members[0]), repetition, -1))
	case kindStructs:
		item := schema.MustGroup(schema.NewGroupNode("element", parquet.Repetitions.Required, parquetNodes(c.members), -1))
		return schema.MustGroup(schema.ListOfWithName(c.name, item, repetition, -1))
	case kindString:
		logical = schema.StringLogicalType{}
	case kindTimestamp:
		logical = schema.NewTimestampLogicalType(true, schema.TimeUnitMicros)
	}
	return schema.MustPrimitive(schema.NewPrimitiveNodeLogical(c.name, repetition, logical, physicalTypes[c.kind], -1, -1))
}

var physicalTypes = [...]parquet.Type{
	kindString:    parquet.Types.ByteArray,
	kindBinary:    parquet.Types.ByteArray,
	kindInt32:     parquet.Types.Int32,
	kindInt64:     parquet.Types.Int64,
	kindTimestamp: parquet.Types.Int64,
	kindDouble:    parquet.Types.Double,
	kindBool:      parquet.Types.Boolean,
}
