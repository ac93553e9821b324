package tablefile

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// The usual names of columns. Case, spaces and punctuation do not count.
var (
	urlNames = []string{"url", "uri", "link", "address", "warc_target_uri"}
	// fetchTimeNames say that the time is that of the fetch, so they are preferred to timeNames.
	fetchTimeNames = []string{"fetch_time", "fetch_date", "fetched_at", "crawl_time", "crawl_date", "crawled_at",
		"warc_date", "date_download"}
	timeNames    = []string{"timestamp", "date", "time", "datetime", "ts"}
	allTimeNames = slices.Concat(fetchTimeNames, timeNames)
)

// The columns that Common Crawl's index and our own urls table have.
const (
	statusName = "fetch_status"
	fileName   = "warc_filename"
	offsetName = "warc_record_offset"
	lengthName = "warc_record_length"
)

// fold reduces a name to its letters and digits, in lower case.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// foldsTo reports whether fold(name) is folded, and does so quickly where their first letters differ.
func foldsTo(name, folded string) bool {
	if name != "" && folded != "" && (name[0]|0x20)-'a' < 26 && name[0]|0x20 != folded[0] {
		return false
	}
	return fold(name) == folded
}

// parentOf reports whether a column's whole name, or its last dotted part, is one of the names. parent is what
// precedes that part: "metadata." for metadata.url.
func parentOf(column string, names ...string) (parent string, ok bool) {
	const longestName = 200
	if len(column) > longestName {
		return "", false
	}
	last := strings.LastIndexByte(column, '.') + 1
	for _, at := range []int{0, last} {
		folded := fold(column[at:])
		if slices.ContainsFunc(names, func(name string) bool { return foldsTo(name, folded) }) {
			return column[:at], true
		}
	}
	return "", false
}

func isURL(value string) bool {
	_, ok := weburl.Parse(value)
	return ok
}

// isNumber reports whether value is a number or null.
func isNumber(value string) bool {
	_, ok := parseNumber(value)
	return ok
}

// quote makes a name or value from a table fit for a message.
func quote(value string) string {
	const longest = 60
	if len(value) > longest {
		value = strings.ToValidUTF8(value[:longest], "") + "..."
	}
	return `"` + plaintext.Terminal(value) + `"`
}

// listNames lists columns for a message.
func listNames(columns []column) string {
	const most = 40
	var names []string
	columns = filter(columns, func(c column) bool { return !c.isGuessed })
	for _, c := range columns[:min(len(columns), most)] {
		names = append(names, quote(c.name))
	}
	if len(columns) > most {
		names = append(names, "and "+strconv.Itoa(len(columns)-most)+" more")
	}
	return strings.Join(names, ", ")
}

// hasName reports whether the column has one of the names, at any depth.
func (c column) hasName(names ...string) bool {
	_, ok := parentOf(c.name, names...)
	return ok
}
