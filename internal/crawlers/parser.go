package crawlers

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// A Parser is the way that one crawler's own software reads robots.txt. Parsers are comparable.
type Parser struct {
	Dialect robots.Dialect

	agent       string // what the software looks for in a file: a token, or its whole User-Agent
	fallback    string // the agent whose group it obeys if the file does not name its own
	ignoresStar bool
}

// Group returns the rules that the crawler obeys in f, which must be parsed in p.Dialect.
func (p Parser) Group(f *robots.File) *robots.Group {
	switch {
	case p.fallback != "" && !f.Names(p.agent):
		return f.Agent(p.fallback)
	case p.ignoresStar && !f.Names(p.agent):
		return noRules
	}
	return f.Agent(p.agent)
}

var noRules = robots.Parse(nil, robots.RFC9309).Agent("*")

// ParserOf returns the parser of the crawler that sent a User-Agent at a time, and whether it is
// known. warcinfoSoftware is the "software" field of the archive's warcinfo record, or "".
//
// A crawler that wrote the archive itself is believed before the User-Agent, which its operator can
// set to anything. If the field names other software, such as a recording proxy, the User-Agent
// decides.
func ParserOf(userAgent, warcinfoSoftware string, at time.Time) (Parser, bool) {
	token := ProductToken(userAgent)
	writer, sender := softwareIn(warcinfoSoftware), softwareIn(userAgent)
	if writer.name == "" || writer.name == sender.name && !writer.hasVersion() {
		writer = sender
	}
	isCCBot := strings.EqualFold(token, "CCBot")
	switch {
	case isCCBot && (writer.name == "" || writer.name == "nutch"):
		return ccbotParser(at)
	case writer.name != "":
		return writer.parser(userAgent, token, at)
	}
	return operatorParser(token, at)
}

// A software is a release of an open-source crawler. Its version is 0.0 if it is not known.
type software struct {
	name         string // in lower case
	major, minor int
}

// softwarePattern matches "Heritrix/3.4.0", "Apache Nutch 1.19" and "Nutch-1.19", but not "wget2".
var softwarePattern = regexp.MustCompile(`(?i)(?:^|[\s(;/])(heritrix|nutch|scrapy|wget)\b(?:[ /-](\d+)\.(\d+))?`)

// softwareIn returns the first crawler that a User-Agent or a warcinfo field names. A name in a
// contact address does not count.
var softwareIn = memoize(findSoftware)

func findSoftware(text string) software {
	words := slices.DeleteFunc(strings.Fields(text), isContact)
	match := softwarePattern.FindStringSubmatch(strings.Join(words, " "))
	if match == nil {
		return software{}
	}
	// A missing number gives 0.
	major, _ := strconv.Atoi(match[2])
	minor, _ := strconv.Atoi(match[3])
	return software{strings.ToLower(match[1]), major, minor}
}

func (s software) hasVersion() bool { return s.major != 0 || s.minor != 0 }

func (s software) isAtLeast(major, minor int) bool {
	return s.major > major || s.major == major && s.minor >= minor
}

func (s software) isBefore(major, minor int) bool {
	return s.hasVersion() && !s.isAtLeast(major, minor)
}

func (s software) parser(userAgent, token string, at time.Time) (Parser, bool) {
	switch {
	case s.name == "wget" && !s.isAtLeast(2, 0):
		return Parser{Dialect: robots.Wget121, agent: "Wget"}, true
	case userAgent == "":
		// The others choose a group by the name that they send.
	case s.name == "heritrix" && s.isAtLeast(3, 10):
		return Parser{Dialect: robots.Heritrix310, agent: wholeUserAgent(userAgent)}, true
	case s.name == "heritrix" && (s.hasVersion() || isBefore(at, heritrixWildcards)):
		return Parser{Dialect: robots.Heritrix34, agent: wholeUserAgent(userAgent)}, true
	case s.name == "scrapy" && s.isAtLeast(2, 0): // Earlier releases had another parser by default.
		return Parser{Dialect: robots.Protego05, agent: userAgent}, true
	case s.name == "nutch" && token != "" && s.isAtLeast(1, 20) && s.major == 1:
		return Parser{Dialect: robots.CrawlerCommons17, agent: token}, true
	case s.name == "nutch" && token != "" && s.isAtLeast(1, 7) && s.isBefore(1, 19):
		return Parser{Dialect: robots.CrawlerCommons12, agent: token}, true
	}
	return Parser{}, false
}

// wholeUserAgent ends a User-Agent with a space, so that [robots.File.Agent] does not take one that
// is a single word for a product token.
func wholeUserAgent(userAgent string) string { return userAgent + " " }

// These are the months in which crawlers changed their parsers.
var (
	heritrixWildcards = month(2025, time.June)

	// Between the last two, CCBot ran snapshots of crawler-commons that match neither dialect.
	ccbotOnNutch    = month(2013, time.January)
	ccbotSnapshots  = month(2022, time.August)
	ccbotCurrentAPI = month(2023, time.June)

	googleRevisedSpecification = month(2019, time.July)
	googleCurrentSpecification = month(2021, time.February)
)

func month(year int, m time.Month) time.Time { return time.Date(year, m, 1, 0, 0, 0, 0, time.UTC) }

// isBefore reports whether at is known, and before limit.
func isBefore(at, limit time.Time) bool { return !at.IsZero() && at.Before(limit) }

func ccbotParser(at time.Time) (Parser, bool) {
	switch {
	case !at.Before(ccbotCurrentAPI):
		return Parser{Dialect: robots.CrawlerCommons17, agent: "CCBot"}, true
	case !at.Before(ccbotOnNutch) && at.Before(ccbotSnapshots):
		return Parser{Dialect: robots.CrawlerCommons12, agent: "CCBot"}, true
	}
	return Parser{}, false
}

// operatorParser returns the parser of a crawler that is known only by its operator's documentation.
func operatorParser(token string, at time.Time) (Parser, bool) {
	token = strings.ToLower(token)
	switch {
	case token == "applebot":
		return Parser{Dialect: robots.RFC9309, agent: token, fallback: "googlebot"}, true
	case token == "apis-google", token == "mediapartners-google":
		return Parser{Dialect: googleDialect(at), agent: token, ignoresStar: true}, true
	case token == "googlebot", token == "googleother", token == "storebot-google", token == "google-inspectiontool",
		strings.HasPrefix(token, "googlebot-"), strings.HasPrefix(token, "adsbot-google"):
		return Parser{Dialect: googleDialect(at), agent: token}, true
	}
	return Parser{}, false
}

func googleDialect(at time.Time) robots.Dialect {
	switch {
	case isBefore(at, googleRevisedSpecification):
		return robots.Google2018
	case isBefore(at, googleCurrentSpecification):
		return robots.Google2021
	}
	return robots.Google
}
