package robots

import (
	"fmt"
	"slices"
	"strings"
)

// A Dialect is one reading of robots.txt. The zero value is RFC9309. Only the
// constants below are dialects.
type Dialect uint8

const (
	RFC9309    Dialect = iota // the standard
	Google                    // Google's open-source matcher
	Google2021                // Google's specification of January 2021
	Google2018                // Google's specification of 2018
	Yandex2013                // Yandex's documentation of 2013
	Draft1996                 // the first-match convention of older crawlers

	Heritrix34       // Heritrix before 3.10
	Heritrix310      // Heritrix from 3.10
	CrawlerCommons12 // crawler-commons 1.2, as Nutch and CCBot used it until 2022
	CrawlerCommons17 // crawler-commons from 1.4
	Wget121          // GNU Wget 1
	Protego05        // Protego, as Scrapy uses it
)

// settings holds all that tells one dialect from another. Each zero value is
// what RFC 9309 does.
type settings struct {
	name string

	// The file
	sizeLimit         int  // bytes that count
	oversizeAllowsAll bool // a longer file is ignored whole
	keepsCutLine      bool // the line that sizeLimit cuts still counts
	noSizeLimit       bool // the crawler reads past sizeLimit, though Parse does not
	keepsBOM          bool // a byte order mark is part of the first line
	decodesUTF16      bool // a file with a UTF-16 byte order mark is decoded
	asciiWithoutBOM   bool // without a byte order mark, a rule that is not ASCII matches nothing
	stripsTags        tagStripping

	// Lines
	lineLimit         int  // bytes of a line that count, if not 0
	onlyLF            bool // a lone CR does not end a line
	commentNeedsSpace bool // a # inside a word starts no comment
	looseKeys         bool // keys match by prefix or misspelt, and two words need no colon
	colon             colonRule
	misspellings      map[string]key // further spellings of keys, in lower case

	// Agents
	naming            naming
	families          []family
	ignoresStarPrefix string // agents that start with this do not obey "*" groups
	onlyAgent         string // the crawler looks for this name, whatever it calls itself
	bareStar          bool   // "*" followed by words is not "*"
	starHidesAgents   bool   // the agents listed after "*" in a group are not seen

	// Groups
	firstGroupOnly    bool // groups that name the same agent do not merge
	sharesGroups      bool // see sharedGroup
	delayEndsAgents   bool // Crawl-delay ends a list of agents
	anyKeyEndsAgents  bool // any other directive ends a list of agents
	unknownEndsAgents bool // any line that the crawler does not know ends a list of agents
	blankEndsGroup    bool // a blank line ends a group
	blankIsError      bool // a blank line in a group is forbidden, though ignored

	// Rules
	firstMatch          bool     // the earliest rule wins, not the longest
	nearestOnly         bool     // see nearestRules
	noWildcards         bool     // * and $ are ordinary characters
	dropsFinalStar      bool     // one * is removed from the end of a pattern
	firstOccurrence     bool     // see pattern.firstOccurrence
	addsSlash           bool     // a pattern without a leading slash is given one
	emptyDisallowAllows bool     // an empty Disallow means "Allow: /"
	emptyAllowDisallows bool     // an empty Allow means "Disallow: /"
	emptyAllowAllows    bool     // an empty Allow means "Allow: /"
	emptyRuleErases     bool     // an empty rule cancels those above it in its group
	indexAllowsFolder   bool     // "Allow: /a/index.html" implies "Allow: /a/$"
	indexForbidsFolder  bool     // "Disallow: /a/index.html" implies "Disallow: /a/$"
	indexPages          []string // if not nil, those two hold only for pages with exactly these names
	judgesRobotsTxt     bool     // /robots.txt is not exempt

	// Escapes
	rawURLs  bool      // URLs are matched as written, and patterns are barely escaped
	spelling *spelling // if not nil, it takes the place of the normal form
}

// A tagStripping says when HTML tags are removed from each line.
type tagStripping uint8

const (
	inNoFile tagStripping = iota
	inHTMLFile
	inEveryFile
)

// A colonRule says what must separate a key from its value.
type colonRule uint8

const (
	colonNeeded          colonRule = iota
	colonTouchesKey                // no space may come before the colon
	colonOptional                  // a space will do after a known key
	colonOptionalInLower           // a space will do after a known key in lower case, if the line has no colon
)

// A naming says how a User-agent value names an agent.
type naming uint8

const (
	byPrefix           naming = iota // the value starts with the token, and no token character follows
	byLeadingWord                    // the value's leading token characters are the token
	bySubstring                      // the value contains the token
	byWholeValue                     // the value is the token
	byAnyWord                        // the token starts with one of the value's words
	byFirstInUserAgent               // the value, in lower case, is the first that the User-Agent contains
	byLongestInAgent                 // the value is the longest that the agent contains, in any case
)

// A family is the agents that start with prefix. One that no group names obeys the groups of
// parent, which must have the same first two letters; see File.surelyOmits.
type family struct{ prefix, parent string }

const (
	standardSizeLimit = 500 << 10 // RFC 9309, section 2.5
	googleLineLimit   = 16663
	adsBots           = "adsbot-"
)

// These are the families that their operators document.
var (
	googlebots = []family{
		{"googlebot-", "googlebot"}, {"google-inspectiontool", "googlebot"}, {"google-cloudvertexbot", "googlebot"},
		{"googleother-", "googleother"},
	}
	yandexBots = []family{{"yandex", "yandex"}}
)

var dialects = [...]settings{
	RFC9309: {name: "rfc9309", sizeLimit: standardSizeLimit, families: slices.Concat(googlebots, yandexBots)},
	Google: {
		name: "google", sizeLimit: standardSizeLimit,
		families: googlebots, ignoresStarPrefix: adsBots, judgesRobotsTxt: true,
		keepsCutLine: true, lineLimit: googleLineLimit, looseKeys: true,
		naming: byLeadingWord, indexAllowsFolder: true, rawURLs: true,
	},
	Google2021: {
		name: "google-2021", sizeLimit: standardSizeLimit,
		families: googlebots, ignoresStarPrefix: adsBots, judgesRobotsTxt: true,
	},
	Google2018: {
		name: "google-2018", sizeLimit: standardSizeLimit,
		families: googlebots, ignoresStarPrefix: adsBots, judgesRobotsTxt: true,
		firstGroupOnly: true, addsSlash: true,
	},
	Yandex2013: {
		name: "yandex-2013", sizeLimit: 32 << 10, oversizeAllowsAll: true,
		families: yandexBots, judgesRobotsTxt: true,
		delayEndsAgents: true, blankIsError: true,
		emptyDisallowAllows: true, emptyAllowDisallows: true,
	},
	Draft1996: {
		name: "draft-1996", sizeLimit: standardSizeLimit,
		naming: bySubstring, firstGroupOnly: true,
		delayEndsAgents: true, anyKeyEndsAgents: true, blankEndsGroup: true,
		firstMatch: true, noWildcards: true, emptyDisallowAllows: true,
	},

	Heritrix34: {
		name: "heritrix-3.4", sizeLimit: standardSizeLimit,
		keepsBOM: true, stripsTags: inEveryFile, colon: colonTouchesKey,
		naming: byFirstInUserAgent, bareStar: true, sharesGroups: true, delayEndsAgents: true,
		nearestOnly: true, dropsFinalStar: true, noWildcards: true, judgesRobotsTxt: true,
		spelling: &decodedURLs,
	},
	Heritrix310: {
		name: "heritrix-3.10", sizeLimit: standardSizeLimit,
		keepsBOM: true, stripsTags: inEveryFile, colon: colonTouchesKey,
		naming: byFirstInUserAgent, bareStar: true, sharesGroups: true, delayEndsAgents: true,
		nearestOnly: true, dropsFinalStar: true, firstOccurrence: true, judgesRobotsTxt: true,
		spelling: &decodedURLs,
	},
	CrawlerCommons12: {
		name: "crawler-commons-1.2", sizeLimit: standardSizeLimit, noSizeLimit: true,
		decodesUTF16: true, asciiWithoutBOM: true, stripsTags: inHTMLFile,
		colon: colonOptional, misspellings: commons12Misspellings,
		naming: byAnyWord, firstGroupOnly: true,
		delayEndsAgents: true, unknownEndsAgents: true,
		firstOccurrence: true, emptyRuleErases: true, spelling: &fullyDecoded,
	},
	CrawlerCommons17: {
		name: "crawler-commons-1.7", sizeLimit: standardSizeLimit, noSizeLimit: true,
		decodesUTF16: true, stripsTags: inHTMLFile,
		colon: colonOptional, misspellings: commons17Misspellings,
		bareStar:        true,
		firstOccurrence: true, indexAllowsFolder: true, indexForbidsFolder: true,
		indexPages: []string{"index.html", "index.htm"}, spelling: &normalWithoutDollar,
	},
	Wget121: {
		name: "wget-1.21", sizeLimit: standardSizeLimit, noSizeLimit: true,
		keepsBOM: true, onlyLF: true, commentNeedsSpace: true,
		naming: byWholeValue, onlyAgent: "wget", bareStar: true, starHidesAgents: true,
		firstMatch: true, noWildcards: true, addsSlash: true, emptyDisallowAllows: true, emptyAllowAllows: true,
		judgesRobotsTxt: true, spelling: &decodedWithoutQuery,
	},
	Protego05: {
		name: "protego-0.5", sizeLimit: standardSizeLimit, noSizeLimit: true,
		colon: colonOptionalInLower, misspellings: protegoMisspellings,
		naming: byLongestInAgent, bareStar: true, delayEndsAgents: true, anyKeyEndsAgents: true,
		indexAllowsFolder: true, indexPages: []string{"index.html"}, judgesRobotsTxt: true,
		spelling: &escapedBeforeQuery,
	},
}

// Dialects returns the dialects that follow a specification or a convention, the default first.
func Dialects() []Dialect {
	return []Dialect{RFC9309, Google, Google2021, Google2018, Yandex2013, Draft1996}
}

// CrawlerDialects returns the other dialects, which follow the parser of a real crawler.
func CrawlerDialects() []Dialect {
	return []Dialect{Heritrix34, Heritrix310, CrawlerCommons12, CrawlerCommons17, Wget121, Protego05}
}

// ParseDialect returns the dialect whose String is name, in any case.
func ParseDialect(name string) (Dialect, error) {
	var names []string
	for _, d := range append(Dialects(), CrawlerDialects()...) {
		if strings.EqualFold(name, d.String()) {
			return d, nil
		}
		names = append(names, d.String())
	}
	return 0, fmt.Errorf("unknown dialect %q: choose from %s", name, strings.Join(names, ", "))
}

// String returns the dialect's name, such as "google-2021".
func (d Dialect) String() string {
	if int(d) >= len(dialects) {
		return fmt.Sprintf("Dialect(%d)", d)
	}
	return dialects[d].name
}

// SizeLimit returns how many bytes of a file count. [Parse] needs one byte more,
// if there is one, to tell that the file went on.
func (d Dialect) SizeLimit() int { return dialects[d].sizeLimit }

// HasSizeLimit reports whether the dialect's crawlers stop at [Dialect.SizeLimit]. [Parse] stops
// there in any case, so without a limit its answers for a longer file may not be the crawler's.
func (d Dialect) HasSizeLimit() bool { return !dialects[d].noSizeLimit }
