package logformat

import (
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// checks tell one form from another. In a format, "${name:check}" is a variable whose value must pass that check.
var checks = map[string]func(string) bool{
	"word":   isWord,
	"number": isNumber,
	"time":   isTime,
	// Some servers log the client as the list in X-Forwarded-For: "192.0.2.1, 10.0.0.1".
	"client": func(text string) bool {
		return isWord(text) || strings.Count(text, " ") == strings.Count(text, ", ") && strings.Contains(text, ",")
	},
	// A user's name may hold spaces.
	"user": func(text string) bool { return !strings.HasPrefix(text, "- ") },
}

func isWord(text string) bool {
	return text != "" && strings.IndexByte(text, ' ') < 0 && strings.IndexByte(text, '"') < 0
}

// isNumber also accepts the dash that stands for no value.
func isNumber(text string) bool {
	for i := range len(text) {
		if c := text[i]; c-'0' >= 10 && c != '.' && c != '-' {
			return false
		}
	}
	return text != ""
}

// isStatus accepts Heritrix's negative codes, and the dash or 000 of a client that left before it was answered.
func isStatus(text string) bool {
	return text == logfield.Absent || isNumber(text) && (len(text) <= 3 || text[0] == '-')
}

func isTime(text string) bool {
	t, _ := timetext.Parse(text, timetext.DayFirst) // An error leaves the zero Time.
	return t.Precision != 0
}
