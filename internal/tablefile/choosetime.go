package tablefile

import (
	"errors"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// isTime reports whether value is a time or null. A date whose order is not yet known counts.
func isTime(value string) bool {
	_, err := timetext.Parse(value, 0)
	return !errors.Is(err, timetext.ErrInvalid)
}

// isDate reports whether value is a date with no time of day.
func isDate(value string) bool {
	t, err := timetext.Parse(value, 0)
	return t.Precision == timetext.Day || errors.Is(err, timetext.ErrAmbiguous) && !strings.Contains(value, ":")
}

// isSpelledTime is isTime without plain numbers, which in a column with no name could be anything. It does accept
// the 14 digits of a CDX time.
func isSpelledTime(value string) bool {
	return isTime(value) && (!isNumber(value) || len(value) == cdxTimeDigits)
}

// chooseTime finds the column of the fetch time. If that holds only dates, another may hold the time of day.
func (c *chooser) chooseTime(name string) (err error) {
	const flag = "--time-column"
	if name == NoColumn && !slices.ContainsFunc(c.columns, func(col column) bool { return col.name == name }) {
		c.chosen[timeRole], c.chosen[clockRole] = absent, absent
		return nil
	}
	if name == "" && c.isStated[timeRole] {
		return nil
	}
	usual := c.besideURL(allTimeNames...)
	if c.isLog && name == "" {
		c.chooseFirst(timeRole, c.named(logTimeNames...))
		if c.chosen[timeRole] != absent {
			return nil
		}
	}
	if name != "" {
		err = c.chooseNamed(timeRole, name, flag)
	} else {
		err = c.chooseOnly(timeRole, c.timeCandidates(usual), "fetch time", flag)
	}
	chosen := c.chosen[timeRole]
	others := filter(usual, func(i int) bool { return i != chosen })
	if err != nil || chosen == absent || len(others) == 0 || len(c.holding([]int{chosen}, mostly, isDate)) == 0 {
		return err
	}
	return c.chooseOnly(clockRole, c.holding(others, mostly, timetext.IsClock), "time of day", flag)
}

// timeCandidates returns the columns that could be the fetch time, given those with a usual name. Among several, it
// prefers those that hold times, and among these the ones whose name says that it is the time of the fetch. A table
// with no header has only its values to go by.
func (c *chooser) timeCandidates(usual []int) []int {
	if t, ok := c.source.(*Text); ok && t.headerless {
		return c.holding(c.where(func(column) bool { return true }), mostly, isSpelledTime)
	}
	if len(usual) <= 1 {
		return usual
	}
	times := c.holding(usual, 0, isTime)
	explicit := c.besideURL(fetchTimeNames...)
	if found := filter(times, func(i int) bool { return slices.Contains(explicit, i) }); len(found) > 0 {
		return found
	}
	if len(times) > 0 {
		return times
	}
	// No column holds a time. Prefer one with values, so that its rows get a bad time rather than a missing one.
	filled := filter(usual, func(i int) bool { return len(c.values(i)) > 0 })
	return append(filled, usual...)[:1]
}
