package report

// cells are one column's fields in the rows of a batch.
type cells interface {
	bind(field) // adds that of the next row
	addRuns(to *leafWriter, rows int)
}

// cellsOf knows the type of its fields, so that it compares them without a call.
type cellsOf[Field comparable, Pointer interface {
	*Field
	field
}] []*Field

func (c *cellsOf[Field, Pointer]) bind(f field) { *c = append(*c, f.(Pointer)) }

func (c *cellsOf[Field, Pointer]) addRuns(to *leafWriter, rows int) {
	for rest := (*c)[:rows]; len(rest) > 0; {
		first, count := *rest[0], 1
		for count < len(rest) && *rest[count] == first {
			count++
		}
		if run := to.runOf(Pointer(rest[0]).get(), count); len(rest) == rows {
			to.addFirstRun(run)
		} else {
			to.waiting = append(to.waiting, run)
		}
		rest = rest[count:]
	}
}

// binaryCells give no runs, because each is written as its row comes.
type binaryCells []*binaryField

func (c *binaryCells) bind(f field) { *c = append(*c, f.(*binaryField)) }

func (c *binaryCells) addRuns(*leafWriter, int) {}
