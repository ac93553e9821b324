package timetext

import (
	"errors"
	"strings"
	"time"
)

// An Order says which of a date's two small numbers is the day.
type Order uint8

// The orders. They are bits, so that evidence for both can be held at once.
const (
	DayFirst Order = 1 << iota
	MonthFirst
)

// A Time is an instant and the unit of its last digit. The zero Time is null.
type Time struct {
	nanos     int64 // since 1970; a time.Time here would make reading a row much slower
	Precision time.Duration
	Order     Order // the order in which the date was read; 0 if the order made no difference
}

// Instant returns the time in UTC, or the zero time.Time for null.
func (t Time) Instant() time.Time {
	if t.Precision == 0 {
		return time.Time{}
	}
	return time.Unix(t.nanos/1e9, t.nanos%1e9).UTC()
}

// The errors of Parse.
var (
	ErrInvalid   = errors.New("not a time")
	ErrAmbiguous = errors.New("day and month could be either way round")
)

// IsNull reports whether text is how some tool writes a missing value.
func IsNull(text string) bool {
	switch text {
	case "", "NULL", "null", `\N`, "NA", "<NA>", "NaT", "NaN", "nan", "None":
		return true
	}
	return false
}

// IsClock reports whether text is a time of day with no date.
func IsClock(text string) bool {
	_, err := Parse("2000-01-01 "+text, 0)
	return err == nil && strings.Contains(text, ":")
}

// Parse reads a time, which is in UTC unless it names a zone. order may be 0.
func Parse(text string, order Order) (Time, error) { return new(Parser).Parse(text, order) }

// A Parser reads the times of one column. It is faster than Parse, since it first tries the layout of the last time.
type Parser struct {
	last int    // in layouts
	text string // the last that was read and needed no order, which a busy server logs many times over
	time Time
}

// Parse is like the function of that name.
func (p *Parser) Parse(text string, order Order) (Time, error) {
	if text == p.text {
		return p.time, nil
	}
	t, err := p.parse(strings.TrimSpace(text), order)
	if err == nil && t.Order == 0 {
		p.text, p.time = text, t
	}
	return t, err
}

func (p *Parser) parse(text string, order Order) (Time, error) {
	switch {
	case IsNull(text):
		return Time{}, nil
	case isNumber(text):
		return p.parseNumber(text)
	}
	return withoutPadding(p.parseDate(text, order))
}

// withoutPadding takes a whole second to be no more precise than that, since in a table ".000" is more often a
// format's padding than a measurement.
func withoutPadding(t Time, err error) (Time, error) {
	if err == nil && t.nanos%1e9 == 0 {
		t.Precision = max(t.Precision, time.Second)
	}
	return t, err
}

// ParseDate reads a time that must name its day, as an option or an archive's record does. A number is read as the
// digits of a date, and never as a count. Day and month may not be numbers before the year.
func ParseDate(text string) (Time, error) {
	t, err := new(Parser).parseDate(strings.TrimSpace(text), 0)
	if t.Order != 0 {
		return Time{}, ErrAmbiguous
	}
	return t, err
}

func (p *Parser) parseDate(text string, order Order) (Time, error) {
	const secondsEnd, millisEnd = len("20060102150405"), len("20060102150405000")
	if len(text) == millisEnd && strings.Trim(text, "0123456789") == "" { // Heritrix leaves out the point.
		text = text[:secondsEnd] + "." + text[secondsEnd:]
	}
	if last := &layouts[p.last]; !last.respelled {
		if t, err := last.parse(text, order); err == nil {
			return t, nil
		}
	}
	return p.search(strings.Clone(text), order) // The copy lets a caller's text stay on its stack.
}

// search tries each layout in turn, from the last one that served.
func (p *Parser) search(text string, order Order) (Time, error) {
	const longest = 100
	if len(text) > longest {
		return Time{}, ErrInvalid
	}
	respelled, isRespelled := "", false
	for n := range layouts {
		i := (p.last + n) % len(layouts)
		candidate := text
		if layouts[i].respelled {
			if !isRespelled {
				respelled, isRespelled = respell(text), true
			}
			candidate = respelled
		}
		if t, err := layouts[i].parse(candidate, order); !errors.Is(err, ErrInvalid) {
			p.last = i
			return t, err
		}
	}
	return Time{}, ErrInvalid
}

// parse reads text in this layout. With no order given, a date that starts with two small numbers is read in
// whichever way makes a real date, and is ambiguous if both do.
func (l *layout) parse(text string, order Order) (Time, error) {
	dayFirst, dayErr := parseAs(l.text, text, l.precision)
	if l.swapped == "" {
		return dayFirst, dayErr
	}
	monthFirst, monthErr := parseAs(l.swapped, text, l.precision)
	if dayFirst == monthFirst {
		return dayFirst, dayErr
	}
	dayFirst.Order, monthFirst.Order = DayFirst, MonthFirst
	switch {
	case order == 0 && dayErr == nil && monthErr == nil:
		return Time{}, ErrAmbiguous
	case order != MonthFirst && dayErr == nil:
		return dayFirst, nil
	case order != DayFirst && monthErr == nil:
		return monthFirst, nil
	}
	return Time{}, ErrInvalid
}

// parseAs reads text in a layout. Each digit after a second's decimal mark makes the precision finer.
func parseAs(layout, text string, precision time.Duration) (Time, error) {
	if text == "" {
		return Time{}, ErrInvalid
	}
	at, err := time.ParseInLocation(layout, text, time.UTC)
	if err != nil || at.Unix() < 0 || at.Unix() >= endOfTime {
		return Time{}, ErrInvalid
	}
	if mark := max(strings.IndexByte(text, '.'), strings.IndexByte(text, ',')); mark >= 0 {
		for i := mark + 1; i < len(text) && isDigit(text[i]) && precision > time.Nanosecond; i++ {
			precision /= 10
		}
	}
	return Time{nanos: at.UnixNano(), Precision: precision}, nil
}
