package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	// maxExcerpt is the most bytes shown of any text. With maxRanked, it bounds the size of the page.
	maxExcerpt = 200
	// maxName is the most bytes shown of a crawler's name or address.
	maxName   = 48
	maxMarkup = 40

	toTheSecond = "2006-01-02 15:04:05"
)

// excerpt returns a printable copy of text from an archive, with its end cut off if it is long.
func excerpt(text string) string { return cutTo(maxExcerpt, text) }

// shortExcerpt is like excerpt, for a name or an address.
func shortExcerpt(text string) string { return cutTo(maxName, text) }

func cutTo(limit int, text string) string {
	// Escaping never shortens text, so what lies well past the limit can be dropped before it is escaped.
	text = plaintext.Terminal(text[:min(len(text), limit+utf8.UTFMax)])
	limit = min(limit, markupLimit(text))
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// markupLimit returns the length of the longest start of text that has no more than maxMarkup characters which
// HTML escapes. Each of those takes five bytes in the page, and more within a shell command.
func markupLimit(text string) int {
	seen := 0
	for i := range len(text) {
		if strings.IndexByte(`"'&<>+`, text[i]) >= 0 {
			seen++
		}
		if seen > maxMarkup {
			return i
		}
	}
	return len(text)
}

// fileExcerpt is like excerpt, but keeps the end of a long path, where the file's name is.
func fileExcerpt(path string) string {
	path = plaintext.Terminal(path)
	if len(path) <= maxExcerpt {
		return path
	}
	return "…" + strings.ToValidUTF8(path[len(path)-maxExcerpt:], "")
}

// percent formats a share. It gives "0%" and "100%" only when they are exact.
func percent(part, whole int64) string {
	share := 100 * fraction(part, whole)
	switch {
	case part == 0:
		return "0%"
	case part == whole:
		return "100%"
	case share < 0.1:
		return "<0.1%"
	case share > 99.9:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", share)
}

func fraction(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// seconds formats a crawl delay, or returns "" if there is none.
func seconds(delay report.Optional[float64]) string {
	if !delay.Valid {
		return ""
	}
	return strconv.FormatFloat(delay.Value, 'g', 7, 64)
}

// timeText writes a time in UTC, or returns "" for the zero time.
func timeText(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return formatTime(at.Unix(), 1)
}
