package trend

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
)

// A period numbers the days, weeks, months, quarters or years in order, or else is the index of a source.
type period int64

const (
	// always comes before every period, so what is counted there holds in all of them.
	always period = math.MinInt64
	// never comes after every period.
	never period = math.MaxInt64
)

// A calendar is a value of --every. It divides time in UTC.
type calendar string

const (
	days     calendar = "day"
	weeks    calendar = "week"
	months   calendar = "month"
	quarters calendar = "quarter"
	years    calendar = "year"
	sources  calendar = "source"
)

// Calendars lists the values of --every.
func Calendars() []string {
	return []string{string(days), string(weeks), string(months), string(quarters), string(years), string(sources)}
}

// DefaultCalendar is the default of --every.
const DefaultCalendar = string(months)

// firstMonday is the day from which days and weeks are counted. It is earlier than any time that can be read.
var firstMonday = time.Date(0, time.January, 3, 0, 0, 0, 0, time.UTC)

const secondsPerDay = 24 * 60 * 60

// length returns the length of a period. One of the two numbers is 0.
func (c calendar) length() (inDays, inMonths int64) {
	switch c {
	case days:
		return 1, 0
	case weeks:
		return 7, 0
	case quarters:
		return 0, 3
	case years:
		return 0, 12
	}
	return 0, 1
}

// periodOf returns the period that holds a time. The zero time is that of a file which is always in force.
func (c calendar) periodOf(t time.Time) period {
	if t.IsZero() {
		return always
	}
	inDays, inMonths := c.length()
	if inDays > 0 {
		return period((t.Unix() - firstMonday.Unix()) / secondsPerDay / inDays)
	}
	year, month, _ := t.UTC().Date()
	return period(int64(12*year+int(month-time.January)) / inMonths)
}

// name returns the period as the trend table spells it.
func (c calendar) name(p period) string {
	switch c {
	case months:
		return fmt.Sprintf("%04d-%02d", p/12, p%12+1)
	case quarters:
		return fmt.Sprintf("%04d-Q%d", p/4, p%4+1)
	case years:
		return fmt.Sprintf("%04d", p)
	}
	inDays, _ := c.length()
	return firstMonday.AddDate(0, 0, int(int64(p)*inDays)).Format(time.DateOnly)
}

var quarterName = regexp.MustCompile(`^(\d{4})-?[Qq]([1-4])$`)

// parseSpan reads a year, a quarter, a month, a date or a time, and returns its first and last day.
func parseSpan(text string) (first, last time.Time, ok bool) {
	if match := quarterName.FindStringSubmatch(text); match != nil {
		year, _ := strconv.Atoi(match[1]) // The pattern allows only digits.
		month := time.January + 3*time.Month(match[2][0]-'1')
		first = time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
		return first, first.AddDate(0, 3, -1), true
	}
	if t, err := time.Parse("2006", text); err == nil {
		return t, t.AddDate(1, 0, -1), true
	}
	if t, err := time.Parse("2006-01", text); err == nil {
		return t, t.AddDate(0, 1, -1), true
	}
	t := plan.ParseTime(text)
	return t, t, !t.IsZero()
}
