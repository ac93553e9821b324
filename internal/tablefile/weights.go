package tablefile

import (
	"fmt"
	"math"
	"regexp"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/numbertext"
)

// A numberColumn reads a column of amounts, which may be text as a spreadsheet shows it.
//
// Each number is read in the only way that it can be: 1.234.567 has a decimal comma. The first that can be read both
// ways, such as 1.200, starts a search of the whole column for such evidence. If all of it agrees, its mark holds.
// If there is none and the format does not tell, or if it conflicts, reading fails.
type numberColumn struct {
	index      int // among the source's columns
	values     *vector
	mark, seen numbertext.Mark // the mark, or 0 before the search; the marks that the rows so far have shown
}

// numberAt returns the number in row i of the batch, with 0 for one that is missing or not finite.
func (r *Reader) numberAt(c *numberColumn, i int) (float64, error) {
	var x float64
	var ok bool
	if c.values.form == text {
		number := numbertext.Parse(c.values.texts[i])
		c.note(number)
		if c.mark == 0 && number.IsAmbiguous() {
			if err := r.inferMark(c, i); err != nil {
				return 0, r.in.rootCause(err)
			}
		}
		x, ok = number.Value(c.mark), number.Marks != 0
	} else {
		x, ok = c.values.number(i)
	}
	switch {
	case !ok:
		return 0, fmt.Errorf("%s: column %s holds %s, which is not a number",
			r.source.place(i), quote(c.values.name), quote(c.values.text(i)))
	case math.IsNaN(x), math.IsInf(x, 0):
		return 0, nil
	}
	return x, nil
}

func (c *numberColumn) note(number numbertext.Number) {
	if number.Marks != numbertext.Point|numbertext.Comma {
		c.seen |= number.Marks
	}
}

// inferMark sets the column's mark, having met a number at row i that can be read both ways.
func (r *Reader) inferMark(c *numberColumn, i int) error {
	if c.mark = decimalMarks[r.opened.DecimalMark]; c.mark != 0 {
		return nil
	}
	err := r.search(r.source, []int{c.index}, func(values []*vector, row int) bool {
		c.note(numbertext.Parse(values[0].text(row)))
		return true
	})
	switch {
	case err != nil:
		return err
	case c.seen == numbertext.Point, c.seen == numbertext.Comma:
		c.mark = c.seen
	case c.seen == 0 && r.writesPoints():
		c.mark = numbertext.Point
	default:
		value := c.values.texts[i]
		number := numbertext.Parse(value)
		return fmt.Errorf("%s: the number %s could be %v or %v, and the others in its column do not settle it; "+
			"say which with --decimal-mark point or --decimal-mark comma",
			r.source.place(i), quote(value), number.Value(numbertext.Point), number.Value(numbertext.Comma))
	}
	return nil
}

// decimalMarks holds the values of Options.DecimalMark.
var decimalMarks = map[string]numbertext.Mark{"point": numbertext.Point, "comma": numbertext.Comma}

// writesPoints reports whether the format implies a decimal point. JSON has no other mark, and where the mark is a
// comma, spreadsheets put semicolons between fields.
func (r *Reader) writesPoints() bool {
	if table := r.Text(); table != nil {
		switch rows := table.syntax.(type) {
		case *delimited:
			return rows.separator == ','
		case *siteRows:
			return rows.separator == ','
		}
	}
	return r.format == JSONLines
}

// totalLabel matches a field with which a spreadsheet's row says that it sums up others.
var totalLabel = regexp.MustCompile(`(?i)(^|[,;\t|])[ "*]*((grand|sub)[ -]?)?` +
	`(tota+l(s|e|es|t)?|sum(me|a)?|somme|gesamt(summe|ergebnis)?|average|mean|итого|合計|合计|总计)` +
	`( \pL+| \(.*\))?[ :"*]*($|[,;\t|\r\n])`)

// readWeight sets the row's weight. A row of totals has none, or the rows that it sums would count twice. Such a row
// has no URL, and either says what it is or, in a spreadsheet's format, holds the sum of several rows above it.
func (r *Reader) readWeight(i int) (err error) {
	row := &r.row
	hasURL := isURL(row.URL)
	if !hasURL && r.isLabelledTotal() {
		row.Weight = 0
		return nil
	}
	row.Weight, err = r.numberAt(&r.weights, i)
	if err != nil {
		return fmt.Errorf("--weight-column: %w", err)
	}
	const tolerance = 1e-9
	isSum := r.weighedRows > 1 && math.Abs(row.Weight-r.weightSum) <= tolerance*math.Abs(r.weightSum)
	if !hasURL && isSum && r.format == Delimited {
		row.Weight = 0
	}
	if row.Weight != 0 {
		r.weightSum += row.Weight
		r.weighedRows++
	}
	return nil
}

func (r *Reader) isLabelledTotal() bool {
	const longestRow = 256 // A longer row is a document, which may use such a word in passing.
	if r.format == Delimited && len(r.Text().Raw()) <= longestRow && totalLabel.Match(r.Text().Raw()) {
		return true
	}
	return totalLabel.MatchString(r.row.URL)
}
