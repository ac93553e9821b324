package logfield

import (
	"net/url"
	"strings"
)

// W3CHeader restores the spaces of a header in a W3C log, whose fields can hold none.
//
// CloudFront percent-encodes the value, and in older logs does so twice. IIS writes a plus for a space, so "; +http"
// becomes ";++http". A plus that follows a space or a bracket is therefore taken to be a real one.
func W3CHeader(field string) string {
	if strings.Contains(field, " ") {
		return field
	}
	if strings.Contains(field, "%") {
		decoded, err := url.PathUnescape(strings.ReplaceAll(field, "%2520", "%20"))
		if err == nil && strings.Contains(decoded, " ") {
			return decoded
		}
	}
	text := []byte(field)
	for i := 1; i < len(text); i++ {
		if text[i] == '+' && text[i-1] != ' ' && text[i-1] != '(' {
			text[i] = ' '
		}
	}
	return string(text)
}

// cloudFrontEscapes are those that CloudFront adds to a URL, for the characters that a client may send as they are.
var cloudFrontEscapes = strings.NewReplacer("%25", "%", "%7E", "~", "%27", "'", "%5B", "[", "%5D", "]",
	"%7B", "{", "%7D", "}", "%7C", "|", "%5E", "^", "%60", "`")

// CloudFrontURL undoes CloudFront's encoding of a URL or a part of one. A request for "/a%20b" is logged as
// "/a%2520b", which no rule for the real path would match.
func CloudFrontURL(field string) string {
	if !strings.Contains(field, "%") {
		return field
	}
	return cloudFrontEscapes.Replace(field)
}
