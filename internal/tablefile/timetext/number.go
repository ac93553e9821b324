package timetext

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Day is the precision of a date with no time of day.
const Day = 24 * time.Hour

// Times lie from 1970 until 2262, when a count of nanoseconds ends. What lies
// outside is a placeholder or a mistake.
const endOfTime = math.MaxInt64 / int64(time.Second)

// A spreadsheet writes a date as a serial number of days, in which 1 January 1970 is unixSerial. Numbers from there
// to lastSerial, in 2119, are too small to be any other kind of time.
const (
	unixSerial = 25569
	lastSerial = 80000
)

// FromUnits returns the time that is n units after 1970. A column's unit says
// little about its values (whole seconds are often stored as milliseconds), so
// the precision is the coarsest that fits.
func FromUnits(n int64, unit time.Duration) (Time, error) {
	var seconds, nanos int64
	switch unit { // constant divisors are several times faster
	case time.Nanosecond:
		seconds, nanos = n/1e9, n%1e9
	case time.Microsecond:
		seconds, nanos = n/1e6, n%1e6*1e3
	case time.Millisecond:
		seconds, nanos = n/1e3, n%1e3*1e6
	default:
		seconds = min(n, endOfTime) * int64(unit/time.Second)
	}
	if n < 0 || seconds >= endOfTime {
		return Time{}, ErrInvalid
	}
	t := Time{nanos: seconds*1e9 + nanos, Precision: time.Nanosecond}
	switch {
	case nanos == 0:
		t.Precision = max(unit, time.Second)
	case nanos%1e6 == 0:
		t.Precision = time.Millisecond
	case nanos%1e3 == 0:
		t.Precision = time.Microsecond
	}
	return t, nil
}

// FromInteger reads a number with no stated unit. For dates in the life of the web, the possible meanings have ranges
// that do not overlap: a spreadsheet's serial, the digits yyyymmdd[hhmm[ss[fff]]], and a count of seconds,
// milliseconds, microseconds or nanoseconds since 1970 that falls between 1989 and 2160.
func (p *Parser) FromInteger(n int64) (Time, error) {
	switch {
	case n >= unixSerial && n < lastSerial:
		return FromUnits(n-unixSerial, Day)
	case n >= 1970e4 && n < 2262e4, n >= 1970e8 && n < 2262e8,
		n >= 1970e10 && n < 2262e10, n >= 1970e13 && n < 2262e13:
		return withoutPadding(p.parseDate(strconv.FormatInt(n, 10), 0))
	case n >= 6e8 && n < 6e9:
		return FromUnits(n, time.Second)
	case n >= 6e11 && n < 6e12:
		return FromUnits(n, time.Millisecond)
	case n >= 6e14 && n < 6e15:
		return FromUnits(n, time.Microsecond)
	case n >= 6e17 && n < 6e18:
		return FromUnits(n, time.Nanosecond)
	}
	return Time{}, ErrInvalid
}

// FromFloat is like FromInteger. NaN, which stands for null, gives the zero Time.
func FromFloat(x float64) (Time, error) {
	switch {
	case math.IsNaN(x):
		return Time{}, nil
	case x < 0 || x >= math.MaxInt64:
		return Time{}, ErrInvalid
	case x >= unixSerial && x < lastSerial && x != math.Floor(x):
		return FromUnits(int64(math.Round((x-unixSerial)*Day.Seconds())), time.Second)
	case x >= 6e8 && x < 6e9:
		return FromUnits(int64(math.Round(x*1e6)), time.Microsecond)
	}
	return new(Parser).FromInteger(int64(x))
}

func (p *Parser) parseNumber(text string) (Time, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return p.FromInteger(n)
	}
	x, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	// A spreadsheet saves 20250304100000 as 2.02503E+13, which has lost its day.
	exponentAt := strings.IndexAny(text, "eE")
	if err != nil || x >= lastSerial && exponentAt >= 0 && exponentAt <= len("2.02503") {
		return Time{}, ErrInvalid
	}
	return FromFloat(x)
}

// isNumber reports whether text has only the characters of an unsigned number, with a decimal point or comma.
func isNumber(text string) bool {
	points := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '.' || c == ',':
			points++
		case !isDigit(c) && (i == 0 || c != 'e' && c != 'E' && c != '+'):
			return false
		}
	}
	return points <= 1
}

func isDigit(c byte) bool { return c-'0' < 10 }
