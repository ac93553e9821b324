package tablefile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/problem"
)

// This file reads a table a second time, for what its first rows do not settle: how it writes dates and numbers, and
// whether any row has a key that the user named.

// again returns the table once more, to be searched for how it writes dates or numbers. A file is returned whole.
// A stream cannot be read twice, so the result is as many coming rows of text as the scanner can hold, or nil.
func (r *Reader) again() io.Reader {
	if r.in.file != nil {
		return io.NewSectionReader(r.in, 0, r.in.size)
	}
	if table := r.Text(); table != nil {
		return table.lookAhead()
	}
	return nil
}

// search gives visit some columns of each row that again returns, until it returns false. The indexes are those of
// src, which is the Reader's source or wraps it. Faults are passed over, since the Reader reports them in their turn.
func (r *Reader) search(src source, columns []int, visit func(values []*vector, row int) bool) error {
	table := r.again()
	if table == nil {
		return nil
	}
	in, err := newInput(table)
	if err != nil {
		return err
	}
	second := &Reader{in: in}
	if err := second.openSource(r.opened); err != nil {
		return err
	}
	if _, ok := src.(*memberSource); ok {
		second.source = &memberSource{source: second.file, members: findMembers(second.file, r.opened.namedColumns())}
	}
	columns = findAgain(columns, src.columns(), second.source.columns())
	if slices.Contains(columns, absent) {
		return nil
	}
	values, err := second.source.start(columns, 0, math.MaxInt64)
	for err == nil || errors.As(err, new(*problem.Fault)) {
		if err = second.advance(); err == nil && !visit(values, second.index-1) {
			return nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// findAgain returns the indexes that some columns have in a second reading. A stream's later rows may have other keys.
func findAgain(indexes []int, first, second []column) (found []int) {
	for _, i := range indexes {
		if name := first[i].name; i >= len(second) || second[i].name != name {
			i = indexOf(second, name)
		}
		found = append(found, i)
	}
	return found
}

// checkLateKey looks through a file for a key that was named, if its first rows lack it. It fails as for any other
// missing column if no row has the key, so that a mistyped name does not pass for empty values.
func (r *Reader) checkLateKey(c *chooser, key int) error {
	if key == absent || !c.columns[key].isLate || r.in.file == nil || r.opened.From > 0 {
		return nil
	}
	isFound := false
	err := r.search(c.source, []int{key}, func(values []*vector, row int) bool {
		isFound = values[0].text(row) != ""
		return !isFound
	})
	if err != nil || isFound {
		return err
	}
	if c.chosen[urlRole] == key {
		c.chosen[urlRole] = absent
	}
	return fmt.Errorf("%w %s in any row; the columns of the first rows are %s",
		errNoSuchColumn, quote(c.columns[key].name), listNames(seenColumns(c.columns)))
}
