package crawlers

import (
	"slices"
	"strings"
)

// ProductToken returns the token by which robots.txt would name the crawler that sent a User-Agent.
// It returns "" for a browser, and for an app that a person uses. In order of preference, the token is:
//
//	a word that is plainly a crawler's name, or that follows "compatible"
//	the first word, unless the string shows a person's device and nothing of a crawler
//	the product that precedes a contact address, as in "Foo/1.0 (+https://example.com)"
//
// A browser's word is never the token.
func ProductToken(userAgent string) string {
	var c clues
	for word := range strings.FieldsFuncSeq(userAgent, isSeparator) {
		if name := c.read(word); name != "" {
			return name
		}
	}
	isAutomated := c.hasContact || c.saysCrawler
	switch {
	case c.first != "" && (isAutomated || !c.showsDevice || isTool(strings.ToLower(c.first))):
		return c.first
	case mayBeName(c.beforeContact):
		return c.beforeContact
	}
	return c.beforeCrawler
}

// clues are what the words of a User-Agent have shown so far.
type clues struct {
	previous      string // the last word
	first         string // the first word, if it may be a name
	beforeContact string // the product before the first contact address
	beforeCrawler string // the name before a word such as "spider"

	hasContact  bool
	saysCrawler bool
	showsDevice bool
	onAndroid   bool
}

// read takes in the next word, and returns its name if that settles the token.
func (c *clues) read(word string) string {
	previous := c.previous
	c.previous = word
	name, _, hasVersion := strings.Cut(word, "/")
	name = strings.Trim(name, "+") // Some write a plus where a space belongs.
	lower := strings.ToLower(name)
	if isContact(word) {
		c.hasContact = true
		if c.beforeContact == "" && strings.Contains(previous, "/") {
			c.beforeContact, _, _ = strings.Cut(previous, "/")
		}
		return ""
	}
	// Android's model names are free text, such as "M bot 51", but they have no version.
	mayBeModel := c.onAndroid && !hasVersion
	c.onAndroid = lower == "android" || (c.onAndroid && lower != "safari")
	c.showsDevice = c.showsDevice || isDeviceWord(lower)
	switch {
	case !mayBeName(name):
	case slices.Contains(crawlerWords, lower) && previous != "":
		if !mayBeModel {
			c.noteCrawlerWord(previous)
		}
	case strings.EqualFold(previous, "compatible"), isBuiltIn(name), serviceWords[lower]:
		return name
	case !mayBeModel && (IsName(name) || hasServiceAffix(lower)):
		return name
	case previous == "":
		c.first = name
	}
	return ""
}

func (c *clues) noteCrawlerWord(previous string) {
	c.saysCrawler = true
	name, _, _ := strings.Cut(previous, "/")
	if c.beforeCrawler == "" && mayBeName(name) {
		c.beforeCrawler = name
	}
}

func isSeparator(r rune) bool { return r <= ' ' || strings.ContainsRune(`();,[]"`, r) }

// isContact reports whether a word is a web or mail address. Browsers give none.
func isContact(word string) bool {
	_, domain, _ := strings.Cut(word, "@")
	isMail := strings.Contains(domain, ".") && isLetter(rune(domain[0]))
	return isMail || strings.Contains(word, "://") || strings.HasPrefix(strings.TrimPrefix(word, "+"), "www.")
}

func mayBeName(name string) bool {
	lower := strings.ToLower(name)
	return isToken(name) && strings.ContainsFunc(name, isLetter) && lower != "compatible" && !browserWords[lower]
}

// IsName reports whether a word is plainly the name of a crawler: "Slurp" and
// "AdsBot-Google" are, and a bare "crawler" is not.
func IsName(name string) bool {
	stem, _, _ := strings.Cut(name, "-")
	return isBuiltIn(name) || slices.ContainsFunc(crawlerSuffixes, func(suffix string) bool {
		return endsInSuffix(name, suffix) || endsInSuffix(stem, suffix)
	})
}

// endsInSuffix reports whether name is suffix with something before it, in any case.
func endsInSuffix(name, suffix string) bool {
	return len(name) > len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
}

// isToken reports whether s can be a product token. RFC 9309, section 2.2.1, allows no digits or
// dots, but real names such as "AI2Bot" and "archive.org_bot" have them.
func isToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return !isLetter(r) && !strings.ContainsRune("0123456789-_.", r)
	})
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
