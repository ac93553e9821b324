package sitepath

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// These patterns only find a date in a name. Package timetext reads it.
const (
	year     = `(?:19|20)\d\d`
	month    = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`
	calendar = year + `\d{4}|` + year + `[-_.]\d\d?[-_.]\d\d?|\d\d?[-_.]\d\d?[-_.]` + year + `|` +
		`\d\d?[-_. ]?` + month + `[-_. ]?` + year + `|` + month + `[-_. ]\d\d?[-_., ]+` + year + `|` +
		year + `[-_. ]` + month + `[-_. ]\d\d?`
	clock = `[-_.T ]?\d\d(?:[-_.:]?\d\d(?:[-_.:]?\d\d(?:\.?\d{3,9})?)?)?(?:Z|UTC|` + offset + `)?`
	// offset is narrower west of Greenwich, since a hyphen may also come before any other number.
	offset = `\+\d\d:?\d\d|-(?:0\d|1[0-2]):?[03]0`
	// unixTime is in seconds or milliseconds, from 2001 until 2030.
	unixTime = `1[0-8]\d{8}(?:\d{3})?`
	// date may end with one of the Wayback Machine's modifiers, such as "id_".
	date = `(?:(?:` + calendar + `)(?:` + clock + `)?|` + unixTime + `)(?:id|if|im)?`
)

var (
	wholeDate   = lazily(`(?i)^` + date + `_?$`)
	dateSuffix  = lazily(`(?i)(?:^|[` + separators + `])(` + date + `)$`)
	dateInWords = lazily(`(?i)(?:^|\D)(` + date + `)(?:\D|$)`)
	dayAndMonth = regexp.MustCompile(`\d[-_.]\d\d?[-_.]` + year)

	yearMonthDayFolders = regexp.MustCompile(`(^|/)(?:year=)?(` + year + `)/(?:month=)?(\d\d?)/(?:day=)?(\d\d?)(\D|$)`)

	dateParts = lazily(`(?i)^(` + calendar + `)` +
		`(?:[-_.T ]?(\d\d)(?:[-_.:]?(\d\d)(?:[-_.:]?(\d\d)(?:\.?\d{3,9})?)?)?(?:Z|UTC|(` + offset + `))?)?(?:id|if|im)?$`)
	datePart = regexp.MustCompile(`\d+|\pL+`)
)

// lazily compiles a large pattern when it is first used, which spares every other command some milliseconds.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// oneTime returns the most precise of the dates, which must all be of one day. It is null if there are none.
func oneTime(dates []string, order timetext.Order) (best timetext.Time, _ error) {
	for i, text := range dates {
		t, err := timetext.Parse(respell(text), order)
		if err != nil {
			return timetext.Time{}, err
		}
		if i > 0 && !t.Instant().Truncate(24*time.Hour).Equal(best.Instant().Truncate(24*time.Hour)) {
			return timetext.Time{}, errOtherFile
		}
		if i == 0 || t.Precision < best.Precision {
			best = t
		}
	}
	return best, nil
}

// respell puts the usual signs in place of those that a file's name must have.
func respell(text string) string {
	found := dateParts().FindStringSubmatch(text)
	if found == nil {
		return text
	}
	day := strings.Join(datePart.FindAllString(found[1], -1), "-")
	if len(day) == len("20060102") && !strings.Contains(day, "-") {
		day = day[:4] + "-" + day[4:6] + "-" + day[6:]
	}
	switch hour, minute, second, zone := found[2], found[3], found[4], found[5]; {
	case hour == "":
		return day
	case minute == "":
		return day + " " + hour + ":00" + zone
	case second == "":
		return day + " " + hour + ":" + minute + zone
	default:
		return day + " " + hour + ":" + minute + ":" + second + zone
	}
}
