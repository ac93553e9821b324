package report

import "github.com/robotsaudit/robotsaudit/internal/columnar/parquetfile"

// cells are one column's fields in the rows of a batch.
type cells interface {
	bind(field) // adds that of the next row
	appendRuns(runs []parquetfile.Run, rows int, l *leafWriter) []parquetfile.Run
}

// cellsOf knows the type of its fields, so that it compares them without a call.
type cellsOf[Field comparable, Pointer interface {
	*Field
	field
}] []*Field

func (c *cellsOf[Field, Pointer]) bind(f field) { *c = append(*c, f.(Pointer)) }

func (c *cellsOf[Field, Pointer]) appendRuns(runs []parquetfile.Run, rows int, l *leafWriter) []parquetfile.Run {
	for rest := (*c)[:rows]; len(rest) > 0; {
		first, count := *rest[0], 1
		for count < len(rest) && *rest[count] == first {
			count++
		}
		runs = append(runs, l.runOf(Pointer(rest[0]).get(), count))
		rest = rest[count:]
	}
	return runs
}

// binaryCells give no runs, because each is written as its row comes.
type binaryCells []*binaryField

func (c *binaryCells) bind(f field) { *c = append(*c, f.(*binaryField)) }

func (c *binaryCells) appendRuns(runs []parquetfile.Run, _ int, _ *leafWriter) []parquetfile.Run {
	return runs
}
