package robots

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Directive is a line that this package collects but does not interpret.
type Directive struct {
	Line  int
	Key   string // in lower case
	Value string
}

// Sitemaps returns the absolute URLs of the Sitemap lines, in the file's order.
func (f *File) Sitemaps() []string { return slices.Clone(f.sitemaps) }

// Host returns the first valid Host value, or "".
func (f *File) Host() string { return f.host }

// Licenses returns the License lines, which belong to no group.
func (f *File) Licenses() []Directive { return slices.Clone(f.licenses) }

// HasSignals reports whether the file has a Content-Usage or Content-Signal line that speaks to some agent.
func (f *File) HasSignals() bool { return len(f.signals) > 0 || len(f.leadingSignals) > 0 }

// addDirective records a line that applies to the whole file, if its value is valid.
func (f *File) addDirective(l *line) {
	switch l.key {
	case keySitemap:
		if isAbsoluteURL(l.value) {
			f.sitemaps = append(f.sitemaps, l.value)
		}
	case keyHost:
		if f.host == "" && isHost(l.value) {
			f.host = l.value
		}
	case keyCleanParam:
		if c, ok := parseCleanParam(l.value); ok {
			f.cleanParams = append(f.cleanParams, c)
		}
	case keyLicense:
		f.licenses = append(f.licenses, l.directive())
	}
}

func (l *line) directive() Directive {
	return Directive{int(l.number), strings.ToLower(keyNames[l.key]), l.value}
}

// isAbsoluteURL reports whether s starts with a scheme and a host.
func isAbsoluteURL(s string) bool {
	scheme := takeWhile(s, isLetter)
	rest, ok := strings.CutPrefix(s[len(scheme):], "://")
	return ok && scheme != "" && rest != "" && rest[0] != '/' && !isSpace(rest[0])
}

// isHost reports whether s is one host name, with or without a port. The syntax is that of RFC 952
// as RFC 1123 relaxed it, so a name may be long and may start with a digit.
func isHost(s string) bool {
	const maxName, maxLabel = 253, 63
	name, port, hasPort := strings.Cut(s, ":")
	if number, err := strconv.ParseUint(port, 10, 16); hasPort && (err != nil || number == 0) {
		return false
	}
	last := ""
	for label := range strings.SplitSeq(name, ".") {
		legal := takeWhile(label, func(c byte) bool { return isAlphanumeric(c) || c == '-' })
		if label == "" || legal != label || len(label) > maxLabel || label[0] == '-' || label[len(label)-1] == '-' {
			return false
		}
		last = label
	}
	isAddress := takeWhile(last, isDigit) == last
	return !isAddress && len(name) <= maxName
}

// parseDelay reads a decimal number of seconds. One too large for a Duration
// gives the largest.
func parseDelay(s string) (time.Duration, bool) {
	whole, fraction, _ := strings.Cut(s, ".")
	if whole+fraction == "" || takeWhile(whole, isDigit) != whole || takeWhile(fraction, isDigit) != fraction {
		return 0, false
	}
	seconds, _ := strconv.ParseFloat(s, 64) // Only overflow can fail here, and it gives +Inf.
	if nanoseconds := math.Round(seconds * 1e9); nanoseconds < math.MaxInt64 {
		return time.Duration(nanoseconds), true
	}
	return math.MaxInt64, true
}

func shorterDelay(a, b time.Duration) time.Duration {
	if a == noDelay || b == noDelay {
		return max(a, b)
	}
	return min(a, b)
}
