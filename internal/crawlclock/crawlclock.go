// Package crawlclock corrects the dates of Common Crawl's early robots.txt records. Until November 2019 it
// took them from the server's Date header (commoncrawl/nutch issue 14), which can be wrong by years.
package crawlclock

import (
	"regexp"
	"strings"
	"time"
)

// Hours are those in which the records of one file were fetched. The zero value holds every time.
type Hours struct {
	Start  time.Time
	Length time.Duration
	// OnlyRobots says that the file is of the robotstxt subset, so that each record answers a request for robots.txt.
	OnlyRobots bool
}

const layout, subset = "20060102150405", "robotstxt"

var (
	fileName = regexp.MustCompile(`CC-MAIN-(\d{14})-(\d{14})[-.][^/\\]*$`)
	mended   = time.Date(2019, time.November, 1, 0, 0, 0, 0, time.UTC)
)

// HoursOf returns the hours that a file's name gives, if its dates may be those of servers.
func HoursOf(name string) Hours {
	match := fileName.FindStringSubmatch(name)
	if match == nil {
		return Hours{}
	}
	start, startErr := time.Parse(layout, match[1])
	end, endErr := time.Parse(layout, match[2])
	if startErr != nil || endErr != nil || !start.Before(end) || !start.Before(mended) {
		return Hours{}
	}
	return Hours{start, end.Sub(start), strings.Contains(name, subset)}
}

// InName returns what the name of a file of such records needs before its extension, for HoursOf to give
// the same hours. It is "" for the zero Hours.
func (h Hours) InName() string {
	if h.Length == 0 {
		return ""
	}
	text := "-CC-MAIN-" + h.Start.Format(layout) + "-" + h.Start.Add(h.Length).Format(layout)
	if h.OnlyRobots {
		return "-" + subset + text
	}
	return text
}

// Exclude reports whether a record cannot have been fetched at that time.
func (h Hours) Exclude(t time.Time) bool {
	return h.Length > 0 && (t.Before(h.Start) || t.After(h.Start.Add(h.Length)))
}
