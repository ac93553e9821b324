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
	At        time.Time
	Precision time.Duration
	Order     Order // in which the date was read, if it had to be in one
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

// Parse reads a time, which is in UTC unless it names a zone. order may be 0.
func Parse(text string, order Order) (Time, error) {
	text = strings.TrimSpace(text)
	if IsNull(text) {
		return Time{}, nil
	}
	if isNumber(text) {
		return parseNumber(text)
	}
	p := parser{rest: text, precision: Day}
	p.date()
	if p.rest != "" && p.precision == Day {
		p.skip("Tt ,:_")
		p.word("at")
		p.clock()
	}
	p.zone()
	if p.eitherOrder {
		return p.resultInOrder(order)
	}
	return p.result()
}

// IsClock reports whether text is a time of day with no date.
func IsClock(text string) bool {
	p := parser{rest: strings.TrimSpace(text)}
	p.clock()
	p.zone()
	return !p.bad && p.rest == "" && strings.Contains(text, ":")
}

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

// A parser reads on after a mistake, and remembers it in bad.
type parser struct {
	rest string
	bad  bool

	year, month, day            int
	hour, minute, second, nanos int
	zoneSeconds                 int
	precision                   time.Duration
	eitherOrder                 bool // day and month may have to change places
}

func (p *parser) result() (Time, error) {
	// A leap second counts as the second before it, so that it stays in its day.
	at := time.Date(p.year, time.Month(p.month), p.day, p.hour, p.minute, min(p.second, 59), p.nanos, time.UTC)
	if p.bad || p.rest != "" || p.month < 1 || p.month > 12 || p.day < 1 || p.day > 28 && at.Day() != p.day ||
		p.hour > 23 || p.minute > 59 || p.second > 60 {
		return Time{}, ErrInvalid
	}
	at = at.Add(-time.Duration(p.zoneSeconds) * time.Second)
	if at.Unix() < 0 || at.Unix() >= endOfTime {
		return Time{}, ErrInvalid
	}
	return Time{At: at, Precision: p.precision}, nil
}

func (p *parser) resultInOrder(order Order) (Time, error) {
	if p.day == p.month {
		return p.result()
	}
	dayFirst, dayErr := p.result()
	p.day, p.month = p.month, p.day
	monthFirst, monthErr := p.result()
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

const dateSeparators = "-/., "

func (p *parser) date() {
	if p.name(weekdays) > 0 {
		p.skip(".,")
	}
	switch p.skip(" "); p.countDigits() {
	case 0:
		p.monthNameFirst()
	case 8:
		p.year, p.month, p.day = p.fixed(4), p.fixed(2), p.fixed(2)
	case 4:
		p.year = p.fixed(4)
		p.skip(dateSeparators)
		if p.month = p.name(months); p.month == 0 {
			p.month = p.small()
		}
		p.skip(dateSeparators)
		p.day = p.small()
	default:
		p.dayOfMonth()
		if p.month = p.name(months); p.month == 0 {
			p.month, p.eitherOrder = p.small(), true
		}
		p.lastYear()
	}
}

// monthNameFirst reads "March 4, 2025", or "Mar 4 10:00:00 UTC 2025" as date(1) writes.
func (p *parser) monthNameFirst() {
	p.month = p.name(months)
	p.skip(dateSeparators)
	p.dayOfMonth()
	if n := p.countDigits(); n <= 2 && strings.HasPrefix(p.rest[n:], ":") {
		p.clock()
		p.zone()
	}
	p.lastYear()
}

func (p *parser) dayOfMonth() {
	p.day = p.small()
	_ = p.word("st") || p.word("nd") || p.word("rd") || p.word("th")
	p.skip(dateSeparators)
}

func (p *parser) lastYear() {
	if p.skip(dateSeparators); p.countDigits() != 2 {
		p.year = p.fixed(4)
	} else if p.year = 1900 + p.fixed(2); p.year < 1970 {
		p.year += 100
	}
}

func (p *parser) clock() {
	if p.skip(" "); p.countDigits() > 2 {
		p.compactClock()
	} else {
		p.hour = p.small()
		p.bad = !p.skip(":.") || p.bad
		p.minute, p.precision = p.fixed(2), time.Minute
		if p.skip(":.") {
			p.second, p.precision = p.fixed(2), time.Second
		}
	}
	if p.precision == time.Second && p.skip(".,") {
		p.fraction()
	}
	if pm := p.word("pm"); pm || p.word("am") {
		p.bad = p.bad || p.hour > 12
		if p.hour %= 12; pm {
			p.hour += 12
		}
	}
}

func (p *parser) compactClock() {
	p.hour, p.minute, p.precision = p.fixed(2), p.fixed(2), time.Minute
	if p.countDigits() > 0 {
		p.second, p.precision = p.fixed(2), time.Second
	}
}

func (p *parser) fraction() {
	unit := time.Second
	for ; p.rest != "" && isDigit(p.rest[0]); p.rest = p.rest[1:] {
		unit /= 10
		p.nanos += int(p.rest[0]-'0') * int(unit)
	}
	// ".000" is more often a format's padding than a measurement.
	if p.nanos != 0 {
		p.precision = max(unit, time.Nanosecond)
	}
}

// zoneHours has the abbreviations that mean one thing the world over; CST, IST
// and BST do not.
var zoneHours = map[string]int{
	"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9,
	"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

// zone reads a name, an offset, or both, as in "GMT+0100" and "+0100 CET".
func (p *parser) zone() {
	if p.rest == "" || p.rest == "Z" {
		p.rest = ""
		return
	}
	if name := p.letters(); name != "" {
		hours, known := zoneHours[strings.ToUpper(name)]
		p.zoneSeconds, p.bad = hours*3600, p.bad || !known
	}
	if p.skip(" "); p.rest == "" || p.rest[0] != '+' && p.rest[0] != '-' {
		return
	}
	sign := p.rest[0]
	p.rest = p.rest[1:]
	hours, minutes := p.fixed(min(2, max(1, p.countDigits()))), 0
	if p.skip(":") || p.countDigits() > 0 {
		minutes = p.fixed(2)
	}
	p.bad = p.bad || hours > 14 || minutes > 59 || p.zoneSeconds != 0
	if p.zoneSeconds = hours*3600 + minutes*60; sign == '-' {
		p.zoneSeconds = -p.zoneSeconds
	}
	p.letters()
	if p.skip(" "); strings.HasPrefix(p.rest, "(") || strings.HasPrefix(p.rest, "[") {
		p.rest = "" // the zone's name, as JavaScript and Java add it
	}
}
