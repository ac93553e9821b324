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
}] struct {
	fields []*Field
	last   Field // the value of the last run
}

func (c *cellsOf[Field, Pointer]) bind(f field) { c.fields = append(c.fields, f.(Pointer)) }

func (c *cellsOf[Field, Pointer]) addRuns(to *leafWriter, rows int) {
	rest := c.fields[:rows]
	if len(to.waiting) > 0 { // The last batch left a run that may go on.
		count := countEqual(rest, &c.last)
		to.waiting[0].Count += int32(count)
		rest = rest[count:]
	}
	for len(rest) > 0 {
		count := 1 + countEqual(rest[1:], rest[0])
		to.addRun(Pointer(rest[0]).get(), count)
		if count == len(rest) {
			c.last = *rest[0]
		}
		rest = rest[count:]
	}
}

// countEqual returns how many of the first fields have the value.
func countEqual[Field comparable](fields []*Field, value *Field) int {
	want := *value
	for i, f := range fields {
		if *f != want {
			return i
		}
	}
	return len(fields)
}

// textCells are the cells of strings, which are most of them. Go compares even empty strings by a call.
type textCells struct{ fields []*stringField }

func (c *textCells) bind(f field) { c.fields = append(c.fields, f.(*stringField)) }

func (c *textCells) addRuns(to *leafWriter, rows int) {
	rest := c.fields[:rows]
	if len(to.waiting) > 0 {
		count := countEqualTexts(rest, stringField(to.waiting[0].Text))
		to.waiting[0].Count += int32(count)
		rest = rest[count:]
	}
	for len(rest) > 0 {
		count := 1 + countEqualTexts(rest[1:], *rest[0])
		to.addRun(rest[0].get(), count)
		rest = rest[count:]
	}
}

func countEqualTexts(fields []*stringField, want stringField) (count int) {
	if want == "" {
		for count < len(fields) && *fields[count] == "" {
			count++
		}
		return count
	}
	for count < len(fields) && *fields[count] == want {
		count++
	}
	return count
}

// binaryCells give no runs, because each is written as its row comes.
type binaryCells []*binaryField

func (c *binaryCells) bind(f field) { *c = append(*c, f.(*binaryField)) }

func (c *binaryCells) addRuns(*leafWriter, int) {}
