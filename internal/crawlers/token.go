package crawlers

import (
	"slices"
	"strings"
)

// browserWords are what browsers, and the devices they run on, put where a
// crawler would put its name.
var browserWords = strings.Fields(`Mozilla Opera MSIE Konqueror Lynx Links ELinks w3m Dillo NetSurf Midori
	AppleWebKit KHTML Gecko Trident Presto Version Mobile Safari MobileSafari Chrome Chromium HeadlessChrome
	Firefox Edge Edg OPR Electron PhantomJS UCWEB Dalvik
	Windows Win32 Win64 Linux X11 Macintosh Android iPhone iPad U Cubot`)

var crawlerSuffixes = []string{"bot", "spider", "crawler", "archiver"}

// ProductToken returns the token by which the crawler that sent a User-Agent
// would be named in robots.txt, or "" if the string is only a browser's.
func ProductToken(userAgent string) string {
	var first, previous, signed string
	words := strings.FieldsFuncSeq(userAgent, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`();,[]"`, r) })
	for word := range words {
		name, _, _ := strings.Cut(strings.TrimPrefix(word, "+"), "/")
		switch {
		case isContact(word):
			// Browsers give no address to complain to, so the name before one is a crawler's.
			if signed == "" && strings.Contains(previous, "/") {
				signed, _, _ = strings.Cut(previous, "/")
			}
		case !isOwnName(name):
		case strings.EqualFold(previous, "compatible") || IsName(name):
			return name
		case previous == "":
			first = name
		}
		previous = word
	}
	if first == "" && isOwnName(signed) {
		return signed
	}
	return first
}

func isContact(word string) bool {
	return strings.Contains(word, "://") || strings.Contains(word, "@") ||
		strings.HasPrefix(strings.TrimPrefix(word, "+"), "www.")
}

func isOwnName(name string) bool {
	return isToken(name) && strings.ContainsFunc(name, isLetter) &&
		!strings.EqualFold(name, "compatible") && !containsFold(browserWords, name)
}

// IsName reports whether a word is plainly the name of a crawler: "Slurp" and
// "AdsBot-Google" are, and a bare "crawler" is not.
func IsName(name string) bool {
	if slices.ContainsFunc(builtIn, func(c Crawler) bool { return strings.EqualFold(c.Token, name) }) {
		return true
	}
	stem, _, _ := strings.Cut(name, "-")
	return slices.ContainsFunc(crawlerSuffixes, func(suffix string) bool {
		return hasStemAnd(name, suffix) || hasStemAnd(stem, suffix)
	})
}

func hasStemAnd(name, suffix string) bool {
	return len(name) > len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
}

// isToken is wider than RFC 9309, section 2.2.1, which has no digits or dots:
// "AI2Bot" and "archive.org_bot" are real.
func isToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return !isLetter(r) && !strings.ContainsRune("0123456789-_.", r)
	})
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
