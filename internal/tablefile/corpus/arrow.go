package corpus

import (
	"errors"
	"io"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/robotsaudit/robotsaudit/internal/columnar/arrowipc"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
)

// halves are the rows of one record batch that go to each output.
type halves struct {
	kept, removed arrowipc.Ranges
	agents        arrow.Array // is the column that the removed rows gain
}

// splitArrow makes each record batch into one of kept rows and one of removed rows. A table with dictionaries is
// read twice, because each output's dictionaries come before its rows and must hold only their values.
func splitArrow(rows *decider, reopen func() (*tablefile.Reader, error), kept, removed io.Writer) error {
	keptSchema := rows.table.Arrow().RawSchema
	removedSchema := keptSchema.WithStringList(agentsColumn)
	fields, _, err := keptSchema.Dictionaries()
	if err != nil {
		return err
	}
	keptEntries, removedEntries := arrowipc.NewUsedEntries(fields), arrowipc.NewUsedEntries(fields)
	if len(fields) > 0 {
		var decided decisionLog
		rows.decide = decided.record(rows.decide)
		enums, err := gatherEntries(rows, keptEntries, removedEntries)
		if err == nil {
			keptSchema, err = keptSchema.ForKeptRows(enums)
		}
		if err == nil {
			rows = &decider{ctx: rows.ctx, decide: decided.replay()}
			rows.table, err = reopen()
		}
		if err != nil {
			return err
		}
	}
	keptCopy, keptErr := arrowipc.NewCopier(kept, rows.table.Arrow(), keptSchema, keptEntries)
	removedCopy, removedErr := arrowipc.NewCopier(removed, rows.table.Arrow(), removedSchema, removedEntries)
	if err := errors.Join(keptErr, removedErr); err != nil {
		return err
	}
	err = eachBatch(rows, func(batch arrow.Record, h halves) error {
		return errors.Join(
			keptCopy.Copy(batch.Columns(), h.kept, nil),
			removedCopy.Copy(withoutAgents(batch), h.removed, h.agents))
	})
	if err != nil {
		return err
	}
	return errors.Join(keptCopy.Close(), removedCopy.Close())
}

// gatherEntries finds the entries of dictionaries that each output uses, and which rows hold the values of Enums.
func gatherEntries(rows *decider, keptEntries, removedEntries *arrowipc.UsedEntries) (arrowipc.EnumValues, error) {
	source, enums := rows.table.Arrow(), arrowipc.EnumValues{}
	noteKept := func(field arrowipc.Dictionary, value string) { enums.Note(field, value, true) }
	noteRemoved := func(field arrowipc.Dictionary, value string) { enums.Note(field, value, false) }
	return enums, eachBatch(rows, func(_ arrow.Record, h halves) error {
		return errors.Join(keptEntries.Add(source, h.kept, noteKept), removedEntries.Add(source, h.removed, noteRemoved))
	})
}

// eachBatch visits each record batch that has rows, once all of them are decided and before the next replaces it.
func eachBatch(rows *decider, visit func(arrow.Record, halves) error) error {
	lists := array.NewListBuilder(memory.DefaultAllocator, arrow.BinaryTypes.String)
	var h halves
	row := 0
	return rows.each(func(remove bool, agents []string) (err error) {
		if remove {
			h.removed.Add(row, row+1)
			lists.Append(true)
			lists.ValueBuilder().(*array.StringBuilder).AppendValues(agents, nil)
		} else {
			h.kept.Add(row, row+1)
		}
		row++
		if batch := rows.table.Arrow().Current; row == int(batch.NumRows()) {
			h.agents = lists.NewArray()
			err = visit(batch, h)
			row, h = 0, halves{}
		}
		return err
	})
}

func withoutAgents(batch arrow.Record) (others []arrow.Array) {
	for i, column := range batch.Columns() {
		if batch.ColumnName(i) != agentsColumn {
			others = append(others, column)
		}
	}
	return others
}
