package robots

import (
	"bytes"
	"regexp"
	"strings"
)

// IsHTMLPage reports whether the body starts with markup and has no group with a rule or a statement. Such a body is
// an error page or a challenge that was served in place of a robots.txt, even if it quotes the request's User-Agent.
func (f *File) IsHTMLPage() bool { return f.startsWithMarkup && len(f.rules) == 0 && f.signals == nil }

// startsWithMarkup takes the whole body, because a page may be one line that the size limit drops.
func startsWithMarkup(body []byte) bool {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte(byteOrderMark)))
	return isMarkup(string(body[:min(len(body), 2)]))
}

// pageTag is what crawler-commons knows an HTML file by.
var pageTag = regexp.MustCompile(`<(?i:html|head|body)\s*>`)

func hasPageTag(text string) bool { return pageTag.MatchString(text) }

var tag = regexp.MustCompile(`<[^>]+>`)

func withoutTags(line string) string {
	if !strings.Contains(line, "<") {
		return line
	}
	return tag.ReplaceAllLiteralString(line, "")
}
