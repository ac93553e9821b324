package report

// cells are one column's fields in the rows of a batch.
type cells interface {
	bind(*column) // adds that of the next row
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

func (c *cellsOf[Field, Pointer]) bind(next *column) {
	c.fields = append(c.fields, next.field.(Pointer))
}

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
type textCells struct {
	fields []*stringField
	keys   []*int // in step with fields, if the column has them
}

func (c *textCells) bind(next *column) {
	c.fields = append(c.fields, next.field.(*stringField))
	if next.key != nil {
		c.keys = append(c.keys, next.key)
	}
}

func (c *textCells) addRuns(to *leafWriter, rows int) {
	fields, at := c.fields[:rows], 0
	if len(to.waiting) > 0 {
		at = countEqualTexts(fields, to.waiting[0].Text)
		to.waiting[0].Count += int32(at)
	}
	for at < len(fields) {
		count := 1 + countEqualTexts(fields[at+1:], string(*fields[at]))
		run := to.addRun(fields[at].get(), count)
		if c.keys != nil {
			run.Key = int32(*c.keys[at])
		}
		at += count
	}
}

func countEqualTexts(fields []*stringField, want string) (count int) {
	if want == "" {
		for count < len(fields) && *fields[count] == "" {
			count++
		}
		return count
	}
	for count < len(fields) && string(*fields[count]) == want {
		count++
	}
	return count
}

// binaryCells give no runs, because each is written as its row comes.
type binaryCells []*binaryField

func (c *binaryCells) bind(next *column) { *c = append(*c, next.field.(*binaryField)) }

func (c *binaryCells) addRuns(*leafWriter, int) {}
