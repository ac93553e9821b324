package timetext

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// A layout is one way to write a time, as time.Parse describes it.
type layout struct {
	text      string
	precision time.Duration
	respelled bool   // it describes what respell makes of a text
	swapped   string // for a layout that has the day first and the month as a number, the one with the month first
}

// layouts holds every form that is read. Those that programs write come first, and are matched as they stand. People
// vary separators, names and zones too freely to list, so the others are matched after respell has evened those out.
var layouts = append([]layout{
	{text: time.RFC3339, precision: time.Second},
	{text: time.DateTime, precision: time.Second},
	{text: "2006-01-02T15:04:05", precision: time.Second},
	{text: "2006-01-02 15:04:05Z07:00", precision: time.Second},
	{text: "2006-01-02 15:04:05Z07", precision: time.Second},
	{text: "2006-01-02T15Z07:00", precision: time.Hour},
	{text: time.DateOnly, precision: Day},
	{text: "02/Jan/2006:15:04:05 -0700", precision: time.Second},
	{text: "2006/01/02 15:04:05", precision: time.Second},
	{text: "20060102150405", precision: time.Second},
	{text: "200601021504", precision: time.Minute},
	{text: "2006010215", precision: time.Hour},
	{text: "20060102", precision: Day},
	{text: "2Jan2006:15:04:05", precision: time.Second},
	{text: "2Jan2006", precision: Day},
}, respelledLayouts()...)

func respelledLayouts() (all []layout) {
	dates := []string{"2006 1 2", "2 1 2006", "2 1 06", "2006 Jan 2", "2 Jan 2006", "2 Jan 06", "Jan 2 2006", "Jan 2 06"}
	clocks := []layout{
		{text: "15:04:05", precision: time.Second}, {text: "3:04:05PM", precision: time.Second},
		{text: "150405", precision: time.Second}, {text: "1504", precision: time.Minute},
		{text: "15:04", precision: time.Minute}, {text: "3:04PM", precision: time.Minute}, {precision: Day},
	}
	for _, date := range dates {
		for _, clock := range clocks {
			l := layout{text: date + "T" + clock.text + "_-0700", precision: clock.precision, respelled: true}
			if rest, ok := strings.CutPrefix(l.text, "2 1 "); ok {
				l.swapped = "1 2 " + rest
			}
			all = append(all, l)
		}
	}
	return all
}

const (
	datePart  = `(?:(\d{1,4})(?:ST|ND|RD|TH)?|([A-Z]{3})[A-Z]*)[-/., ]+`
	clockPart = `(?:[T ,:_]+(?:AT )?(\d\d?[:.]\d\d(?:[:.]\d\d)?|\d{6}|\d{4})([.,]\d+)? *([AP]M)?)?`
	// A name after an offset, as Go, JavaScript and Java add it, says nothing more.
	zonePart = ` *([A-Z]*) *(?:([-+])(\d\d?):?(\d\d)? *[A-Z]* *(?:[(\[].*)?)?`
)

var (
	spelling = regexp.MustCompile(`^(?:(\d{4})(\d\d)(\d\d)|` + datePart + datePart + `(\d{1,4})(?:ST|ND|RD|TH)?)` +
		clockPart + zonePart + `$`)
	weekday  = regexp.MustCompile(`^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*[., ]*`)
	yearLast = regexp.MustCompile(`^([A-Z]+ +\d\d?) (\d\d?:.*) (\d{4})$`) // as date(1) writes
	// Locales put a no-break space before "PM".
	plainSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ")
)

// zones has the abbreviations that mean one thing the world over; CST, IST and BST do not.
var zones = map[string]string{
	"": utc, "Z": utc, "UT": utc, "UTC": utc, "GMT": utc, "CET": "+0100", "CEST": "+0200", "EET": "+0200",
	"EEST": "+0300", "JST": "+0900", "KST": "+0900", "EST": "-0500", "EDT": "-0400", "MST": "-0700", "MDT": "-0600",
	"PST": "-0800", "PDT": "-0700",
}

const utc = "+0000"

// respell turns "Mon, March 24th, 2025 at 3.04 pm CET" into "MAR 24 2025T3:04PM_+0100". It returns "" for a text
// that does not have the parts of a time.
func respell(text string) string {
	text = weekday.ReplaceAllString(strings.ToUpper(plainSpaces.Replace(text)), "")
	parts := spelling.FindStringSubmatch(yearLast.ReplaceAllString(text, "$1 $3 $2"))
	if parts == nil {
		return ""
	}
	date := strings.Join(strings.Fields(strings.Join(parts[1:9], " ")), " ")
	clock, fraction, half := strings.ReplaceAll(parts[9], ".", ":"), parts[10], parts[11]
	// A leap second counts as the second before it, so that it stays in its day.
	clock = strings.Replace(clock, ":59:60", ":59:59", 1)
	zone, sign, hours, minutes := zones[parts[12]], parts[13], parts[14], parts[15]
	if sign != "" {
		if zone != utc { // Only a name for UTC may precede an offset.
			return ""
		}
		zone = fmt.Sprintf("%s%02s%s", sign, hours, cmp.Or(minutes, "00"))
	}
	return date + "T" + clock + fraction + half + "_" + zone
}
