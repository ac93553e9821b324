package corpus

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/robotsaudit/robotsaudit/internal/columnar/arrowipc"
	"github.com/robotsaudit/robotsaudit/internal/columnar/parquetfile"
)

// A parquetSplitter makes each row group into one of kept rows and one of removed
// rows. It takes the group's decisions first, a bit for each row, and then streams
// one column at a time into both outputs. Levels and values are copied without
// being understood, so every type and nesting survives.
type parquetSplitter struct {
	rows          *decider
	file          *parquetfile.File
	column        *parquetfile.Column
	kept, removed *parquetfile.Writer
	agents        *parquetfile.Chunk          // the last column of removed
	categorical   map[int]arrowipc.Dictionary // by leaf
	enums         arrowipc.EnumValues

	removedBits []uint64
}

// checkEvery is how many entries are copied between checks for cancellation.
const checkEvery = 1 << 10

func splitParquet(rows *decider, file *parquetfile.File, kept, removed io.Writer) (err error) {
	s := &parquetSplitter{
		rows: rows, file: file, column: file.NewColumn(), categorical: categoricalLeaves(file),
		enums: arrowipc.EnumValues{},
	}
	schema, metadata := file.Meta.Schema, file.Meta.KeyValueMetadata
	s.kept, err = parquetfile.NewWriter(kept, schema, nil)
	if err != nil {
		return err
	}
	s.removed, err = parquetfile.NewWriter(removed, withAgentsField(schema), withAgentsMetadata(metadata))
	if err != nil {
		return err
	}
	s.agents = s.removed.NewHeldChunk(&s.removed.Leaves[len(s.removed.Leaves)-1], format.Plain)
	for group := range file.Meta.RowGroups {
		if err := s.splitGroup(group); err != nil {
			return err
		}
	}
	if metadata, err = keptMetadata(metadata, s.enums); err != nil {
		return err
	}
	s.kept.SetMetadata(metadata)
	return errors.Join(s.kept.Close(), s.removed.Close())
}

func (s *parquetSplitter) splitGroup(group int) error {
	rows := s.file.Meta.RowGroups[group].NumRows
	removedRows, err := s.decideGroup(rows)
	if err != nil {
		return err
	}
	for i, leaf := range s.file.Leaves {
		if err := s.splitColumn(group, i); err != nil {
			return fmt.Errorf("copying column %q of row group %d: %w", strings.Join(leaf.Path, "."), group, err)
		}
	}
	s.agents.Close()
	return errors.Join(s.kept.EndRowGroup(rows-removedRows), s.removed.EndRowGroup(removedRows))
}

func (s *parquetSplitter) decideGroup(rows int64) (removed int64, err error) {
	s.removedBits = s.removedBits[:0]
	for row := range rows {
		remove, agents, err := s.rows.next()
		if err != nil {
			return 0, err
		}
		if row%64 == 0 {
			s.removedBits = append(s.removedBits, 0)
		}
		if remove {
			removed++
			s.removedBits[row/64] |= 1 << (row % 64)
			appendList(s.agents, agents)
		}
	}
	return removed, nil
}

func (s *parquetSplitter) splitColumn(group, index int) error {
	leaf, codec := &s.file.Leaves[index], s.file.Meta.RowGroups[group].Columns[index].MetaData.Codec
	newChunk := (*parquetfile.Writer).NewChunk
	field, isCategorical := s.categorical[index]
	if isCategorical && leaf.Type.V == format.ByteArray {
		newChunk = (*parquetfile.Writer).NewDictionaryChunk
	}
	kept, removed := newChunk(s.kept, leaf, codec), newChunk(s.removed, leaf, codec)
	if leaf.Path[0] == agentsColumn {
		removed = nil // The new column takes its place.
	}
	if err := s.column.Start(group, index); err != nil {
		return err
	}
	if err := s.copyEntries(kept, removed, field); err != nil {
		return err
	}
	kept.Close()
	if removed != nil {
		removed.Close()
	}
	return nil
}

// copyEntries sends each entry of the current chunk where its row goes. removed may be nil.
func (s *parquetSplitter) copyEntries(kept, removed *parquetfile.Chunk, field arrowipc.Dictionary) error {
	row := int64(-1)
	for count := 1; ; count++ {
		entry, ok, err := s.column.Next()
		if !ok {
			return err
		}
		if entry.Repetition == 0 {
			row++
		}
		isRemoved := s.removedBits[row/64]>>(row%64)&1 == 1
		if field.IsEnum && entry.Definition == s.file.Leaves[field.Leaf].MaxDefinition {
			s.enums.Note(field, string(entry.Value), !isRemoved)
		}
		if !isRemoved {
			err = kept.Append(entry)
		} else if removed != nil {
			err = removed.Append(entry)
		}
		if err == nil && count%checkEvery == 0 {
			err = s.rows.ctx.Err()
		}
		if err != nil {
			return err
		}
	}
}
