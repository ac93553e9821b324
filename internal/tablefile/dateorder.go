package tablefile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// dateOrder is what is known of how a table writes dates such as 03/04/2025.
//
// Unless --date-order gives the order, each date is read in the only way that it can be: 24/03/2025 is day first.
// The first date that can be read both ways makes the Reader search the table for such evidence. If all the evidence
// agrees, that order holds from there on. If there is none, or it conflicts, reading fails, since a wrong guess
// would judge captures by the rules of another month.
type dateOrder struct {
	order   timetext.Order // given or inferred; 0 while unknown
	seen    timetext.Order // the orders of the dates read so far
	columns []int          // of the date and, if it is apart, the time of day
}

// dateOrder returns what is known before the first row, from the value of Options.DateOrder.
func (c *chooser) dateOrder(given string) dateOrder {
	isThere := func(column int) bool { return column != absent }
	return dateOrder{order: DateOrders[given], columns: filter([]int{c.chosen[timeRole], c.chosen[clockRole]}, isThere)}
}

// DateOrders holds the values of Options.DateOrder.
var DateOrders = map[string]timetext.Order{"": 0, "dmy": timetext.DayFirst, "mdy": timetext.MonthFirst}

// needsOrder reports whether any of the dates is written with day and month as numbers before the year. Such a
// table is not cut into pieces, because each piece might search the whole of it for the order.
func needsOrder(dates []string) bool {
	return slices.ContainsFunc(dates, func(date string) bool {
		t, err := timetext.Parse(date, 0)
		return t.Order != 0 || errors.Is(err, timetext.ErrAmbiguous)
	})
}

// inferDateOrder sets the order of the table's dates, having met one at row i that can be read both ways.
func (r *Reader) inferDateOrder(i int) error {
	seen := r.dates.seen
	err := r.search(r.source, r.dates.columns, func(values []*vector, row int) bool {
		var clocks *vector
		if len(values) > 1 {
			clocks = values[1]
		}
		t, _ := timeAt(values[0], clocks, row, 0) // A bad or ambiguous date has no Order.
		seen |= t.Order
		return true
	})
	if err != nil {
		return r.in.rootCause(err)
	}
	cause := "no other date shows the order"
	switch seen {
	case timetext.DayFirst, timetext.MonthFirst:
		r.dates.order = seen
		return nil
	case timetext.DayFirst | timetext.MonthFirst:
		cause = "the table has dates of both kinds"
	}
	return fmt.Errorf("%s: the date %s could be day first or month first, and %s; "+
		"say which with --date-order dmy or --date-order mdy",
		r.source.place(i), quote(r.vectors[timeRole].text(i)), cause)
}
