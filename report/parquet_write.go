package report

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/apache/arrow/go/v15/parquet/schema"
)

const parquetMagic = "PAR1"

// A parquetEncoder gathers a row group column by column. Arrow makes the
// schema and the footer, and a pageEncoder the pages.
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
	e := &parquetEncoder{sink: s}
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
	fileSchema := schema.NewSchema(schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, parquetNodes(columns), -1)))
	// The footer takes each chunk's codec and encoding from these.
	properties := []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Zstd)}
	for i, l := range e.leaves {
		properties = append(properties, parquet.WithEncodingFor(fileSchema.Column(i).Path(), l.encoding()))
	}
	e.footer = metadata.NewFileMetadataBuilder(fileSchema, parquet.NewWriterProperties(properties...), nil)
	_, _ = s.Write([]byte(parquetMagic)) // the sink keeps the error
	return e
}

func (e *parquetEncoder) add() (bytes int) {
	for _, l := range e.scalars {
		if v := l.field.get(); v.number == l.last.number && v.valid == l.last.valid && v.text == l.last.text {
			l.repeats++
		} else {
			bytes += l.add(v, 0)
		}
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
				bytes += l.add(l.field.get(), uint8(min(i, 1)))
			}
		}
	}
	return bytes
}

func (e *parquetEncoder) flush(rows int) error {
	pages := pageEncoders.Get().(*pageEncoder)
	defer pageEncoders.Put(pages)
	group := e.footer.AppendRowGroup()
	group.SetNumRows(rows)
	var uncompressed int64
	for _, l := range e.leaves {
		l.settle()
		info, err := pages.writeChunk(e.sink, l)
		if err != nil {
			return err
		}
		chunk := group.NextColumnChunk()
		if statistics := l.statistics(); statistics.IsSet() {
			chunk.SetStats(statistics)
		}
		if err := chunk.Finish(info, info.DictPageOffset > 0, false, encodingStats(l), nil); err != nil {
			return err
		}
		uncompressed += info.UncompressedSize
		l.reset()
	}
	e.groups++
	// Only encryption depends on the ordinal.
	return group.Finish(uncompressed, int16(min(e.groups-1, math.MaxInt16)))
}

// encodingStats tell a reader whether the dictionary alone can rule out a value.
func encodingStats(l *leaf) metadata.EncodingStats {
	stats := metadata.EncodingStats{DataEncodingStats: map[parquet.Encoding]int32{l.encoding(): 1}}
	if len(l.entries) > 0 {
		stats.DictEncodingStats = map[parquet.Encoding]int32{parquet.Encodings.Plain: 1}
	}
	return stats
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
