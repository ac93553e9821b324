package signals

import (
	"bytes"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
)

// appendHTMLHead appends the statements of the meta tags that a browser would put in the head.
func appendHTMLHead(list []Statement, payload io.Reader, xhtml bool) []Statement {
	head := openHead(payload, xhtml)
	defer head.close()
	var tdm tdmDeclaration
	for meta, ok := head.nextMeta(); ok; meta, ok = head.nextMeta() {
		written := bytes.TrimSpace(meta.attribute("name"))
		if !mayStateRules(written) {
			continue
		}
		content := html.UnescapeString(string(meta.attribute("content")))
		switch name := strings.ToLower(html.UnescapeString(string(written))); name {
		case "robots":
			list = appendRobotsRules(list, analyze.SourceMeta, anyAgent, content)
		case tdmReservation:
			tdm.reserve(content)
		case tdmPolicy:
			tdm.policy = strings.TrimSpace(content)
		default:
			// Any word may be a crawler's name, so for one that is not plainly so the content decides.
			if startsWithOptOut(content) || crawlers.IsName(name) {
				list = appendRobotsRules(list, analyze.SourceMeta, name, content)
			}
		}
	}
	return tdm.appendTo(list)
}

// otherNames are the names of common meta tags that address no crawler, most of which hold free text.
var otherNames = []string{
	"viewport", "description", "keywords", "generator", "news_keywords", "title", "author", "subject", "abstract",
}

// mayStateRules tells <meta name="heritrix"> from the tags that plainly have nothing to do with crawlers.
func mayStateRules(name []byte) bool {
	return len(name) > 0 && bytes.IndexByte(name, ':') < 0 && bytes.IndexByte(name, ' ') < 0 &&
		!slices.ContainsFunc(otherNames, func(other string) bool { return isWord(name, other) })
}
