package logformat

import (
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// checks tell one form from another. In a format, "${name:check}" is a variable whose value must pass that check.
var checks = map[string]func(string) bool{
	"word":    isWord,
	"number":  isNumber,
	"time":    isTime,
	"ip":      logfield.IsIP,
	"letters": regexp.MustCompile(`^[a-z]+2?$`).MatchString,
	"domain":  func(text string) bool { return isWord(text) && strings.Contains(text, ".") && !logfield.IsIP(text) },
	// A field whose meaning is in doubt is a User-Agent only if it starts like one, and a referrer only if it does not.
	"product":    isProduct,
	"no_product": func(text string) bool { return !isProduct(text) },
	// A client can put anything in X-Forwarded-For, but a proxy adds the address that it saw.
	"addresses": logfield.EndsWithIP,
	// Some servers log the client as the list in X-Forwarded-For: "192.0.2.1, 10.0.0.1".
	"client": func(text string) bool {
		return isWord(text) || strings.Count(text, " ") == strings.Count(text, ", ") && strings.Contains(text, ",")
	},
	// A user's name may hold spaces.
	"user": func(text string) bool { return !strings.HasPrefix(text, "- ") },
}

func isWord(text string) bool {
	for i := range len(text) {
		if text[i] == ' ' || text[i] == '"' {
			return false
		}
	}
	return text != ""
}

// isProduct reports whether text starts with a name and a version, as in "Mozilla/5.0", and is no protocol.
func isProduct(text string) bool {
	for i := range len(text) {
		if c := text[i]; c == '/' || c == ':' || c == '.' {
			return c == '/' && i > 0 && i+1 < len(text) && text[i+1]-'0' < 10 && text[:i] != "HTTP"
		}
	}
	return false
}

// isOtherField reports whether what stands in the User-Agent's place may be a field that the server has put before it,
// such as the host, since the unread rest of the line has a likelier one. A person would then pass for a crawler.
func isOtherField(userAgent, rest string) bool {
	return rest != "" && !strings.HasPrefix(userAgent, "Mozilla/") &&
		slices.ContainsFunc(strings.Split(rest, `"`)[1:], isProduct)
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
