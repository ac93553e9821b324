package signals

import (
	"bytes"
	"io"
	"iter"
	"regexp"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
)

// FromPage returns the statements in a response's raw HTTP head and, if it is
// HTML, in its head element. payload has no transfer or content coding, and is
// read no further than is needed. A payload that fails counts as far as it went.
// It is nil for a response whose HTML says nothing of a page.
func FromPage(url string, httpHead []byte, contentType string, payload io.Reader) []Statement {
	list := fromHeaders(httpHead)
	mediaType, _, _ := strings.Cut(contentType, ";")
	mediaType, _, _ = strings.Cut(mediaType, ",") // a repeated header, joined by a proxy
	mediaType = strings.TrimSpace(mediaType)
	xhtml := strings.EqualFold(mediaType, "application/xhtml+xml")
	if payload != nil && (xhtml || mediaType == "" || strings.EqualFold(mediaType, "text/html")) {
		list = appendHTMLHead(list, payload, xhtml)
	}
	for i, s := range list {
		if s.Key == "noimageai" && isImage(url, mediaType) {
			list[i].Value = analyze.OfImage
		}
	}
	return list
}

// imageName matches the URLs of the usual formats of image.
var imageName = regexp.MustCompile(`(?i)^[^?#]*\.(jpe?g|png|gif|webp|avif|svg|tiff?|bmp|heic|jxl)($|[?#])`)

// isImage goes by the URL where the media type says nothing, as that of a revisit or of a file in a bucket may not.
func isImage(url, mediaType string) bool {
	mediaType = strings.ToLower(mediaType)
	if mediaType == "" || strings.HasSuffix(mediaType, "/octet-stream") {
		return imageName.MatchString(url)
	}
	return strings.HasPrefix(mediaType, "image/")
}

func fromHeaders(head []byte) []Statement {
	var list []Statement
	var tdm tdmDeclaration
	var usage []string
	for name, value := range headerFields(head) {
		switch {
		case isWord(name, "x-robots-tag"):
			list = appendRobotsRules(list, analyze.SourceRobotsTag, anyAgent, unfold(value))
		case isWord(name, tdmReservation):
			tdm.reserve(unfold(value))
		case isWord(name, tdmPolicy):
			tdm.policy = unfold(value)
		case isWord(name, analyze.SourceContentSignal):
			for _, p := range parseSignal(unfold(value)) {
				list = add(list, maxPageStatements, newStatement(analyze.SourceContentSignal, anyAgent, p.key, p.value))
			}
		case isWord(name, analyze.SourceContentUsage):
			if line := unfold(value); line != "" {
				usage = append(usage, line)
			}
		}
	}
	// The lines of a structured field make one dictionary (RFC 9651, section 4.2).
	for _, p := range parseUsage(strings.Join(usage, ",")) {
		list = add(list, maxPageStatements, newStatement(analyze.SourceContentUsage, anyAgent, p.key, p.value))
	}
	return tdm.appendTo(list)
}

// headerFields yields the name and value, folded lines and all, of each field that may be a statement.
func headerFields(head []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for len(head) > 0 {
			end := lineEnd(head, 0)
			for end < len(head) && (head[end] == ' ' || head[end] == '\t') {
				end = lineEnd(head, end)
			}
			if mayBeStatement(head[:end]) {
				name, value, ok := bytes.Cut(head[:end], []byte{':'})
				if ok && !yield(bytes.TrimSpace(name), value) {
					return
				}
			}
			head = head[end:]
		}
	}
}

// mayBeStatement goes by a few letters of "X-Robots-Tag", "TDM-", "Content-Signal" and "Content-Usage".
func mayBeStatement(line []byte) bool {
	if len(line) < len("tdm-policy:") {
		return false
	}
	first, third, ninth := line[0]|0x20, line[2]|0x20, line[len("content-")]|0x20
	return first == 'x' && third == 'r' || first == 't' && third == 'm' || first == 'c' && (ninth == 's' || ninth == 'u')
}

func lineEnd(b []byte, from int) int {
	if i := bytes.IndexByte(b[from:], '\n'); i >= 0 {
		return from + i + 1
	}
	return len(b)
}

func unfold(value []byte) string {
	return string(bytes.Join(bytes.Fields(value), []byte{' '}))
}

// isWord reports whether b is the ASCII word, in any case.
func isWord(b []byte, word string) bool {
	return len(b) == len(word) && bytes.EqualFold(b, []byte(word))
}
