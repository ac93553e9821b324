// Package logfield turns the fields in which a server logs a request into its URL and its client. Logs of text
// lines and logs that are tables share these rules.
package logfield

import (
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
)

// Absent is how servers log a field that has no value.
const Absent = "-"

// ErrNoOrigin is the error for a log whose requests have only paths.
var ErrNoOrigin = errors.New("this log names no host; say whose log it is with --origin, " +
	"as in --origin https://example.com")

// Defaults supply what a log does not say.
type Defaults struct {
	Origin string // for a request with no host: "https://example.com", with no final slash
	Scheme string // for a request with a host and no scheme
}

// A Target is what was requested, in the parts that a log has. Any part may be empty or Absent.
type Target struct {
	Scheme string
	Host   string // with or without a port
	Port   string
	Path   string // with or without the query, or a whole URL, as clients send to a proxy
	Query  string
}

// IsPath reports whether text starts as the path of a URL does.
func IsPath(text string) bool { return text != "" && text[0] == '/' }

// IsURL reports whether text starts with the scheme of a web URL.
func IsURL(text string) bool {
	_, _, ok := cutScheme(text)
	return ok
}

// IsIP reports whether text is an IP address.
func IsIP(text string) bool {
	// Most hosts are names, for which an error would be allocated.
	if text == "" || text[0]-'0' >= 10 && strings.Count(text, ":") < 2 {
		return false
	}
	_, err := netip.ParseAddr(text)
	return err == nil
}

// NamesResource reports whether a request's target is a path or a URL. Those of "OPTIONS *" and CONNECT are neither.
func NamesResource(target string) bool { return IsPath(target) || IsURL(target) }

// AsksForNoURL reports whether a target or request line that names no resource shows that the client asked for none.
// Any other was not understood, and may hide a request.
func AsksForNoURL(method, target string, status int) bool {
	switch status {
	case http.StatusBadRequest, http.StatusRequestTimeout, http.StatusNotImplemented, http.StatusHTTPVersionNotSupported:
		return true // The server found no request in it either.
	}
	words := strings.Fields(target)
	first, size := utf8.DecodeRuneInString(target)
	isBinary := unicode.IsControl(first) || first == utf8.RuneError && size == 1 // such as the start of a TLS handshake
	return isBinary || method == http.MethodConnect || slices.Contains(words[:min(len(words), 2)], "*") ||
		len(words) > 0 && (words[0] == Absent || words[0] == http.MethodConnect)
}

// SplitClient reads the field of the client's address, which may have a port, or be a list that ends with the peer.
func SplitClient(field string) (first, earlier, peer string) {
	if strings.IndexByte(field, ',') < 0 {
		peer = withoutPort(field)
		return peer, "", peer
	}
	comma := strings.LastIndexByte(field, ',')
	first, _, _ = strings.Cut(field, ",")
	return withoutPort(first), field[:comma], withoutPort(strings.TrimSpace(field[comma+1:]))
}

// EndsWithIP reports whether text is an IP address or a list that ends with one, with or without a port.
func EndsWithIP(text string) bool {
	_, _, last := SplitClient(text)
	return IsIP(last)
}

func withoutPort(address string) string {
	if strings.IndexByte(address, ':') >= 0 && (address[0] == '[' || strings.Count(address, ":") == 1) {
		if parsed, err := netip.ParseAddrPort(address); err == nil {
			return parsed.Addr().String()
		}
	}
	return address
}

// cutScheme splits "https://rest", and returns the scheme in lower case.
func cutScheme(text string) (scheme, rest string, ok bool) {
	for _, scheme := range [...]string{"https", "http", "ftp"} {
		n := len(scheme)
		if len(text) >= n+3 && text[n:n+3] == "://" && strings.EqualFold(text[:n], scheme) {
			return scheme, text[n+3:], true
		}
	}
	return "", text, false
}

// A Joiner puts URLs together.
type Joiner struct {
	Defaults
	urls textfile.Strings
}

// URL joins the parts of a target. If neither it nor the defaults name a host, it returns the bare path and false.
func (j *Joiner) URL(t *Target) (url string, ok bool) {
	mark, query := "?", strings.TrimPrefix(Value(t.Query), "?")
	if query == "" || strings.Contains(t.Path, "?") {
		mark, query = "", ""
	}
	if !IsPath(t.Path) {
		return t.Path + mark + query, true
	}
	scheme, authority, _ := cutScheme(t.Host)
	host, port := splitPort(strings.TrimSuffix(authority, "/"))
	if !isHost(host) {
		return j.urls.Join(j.Origin, t.Path, mark, query), j.Origin != ""
	}
	port = cmp.Or(port, Value(t.Port))
	scheme = cmp.Or(scheme, schemeOf(t.Scheme), j.Scheme, j.schemeFor(authority, port))
	// Behind a proxy that ends TLS, a server logs port 80 for requests that were made with https.
	colon := ":"
	if port == "" || port == "80" || port == "443" {
		colon, port = "", ""
	}
	return j.urls.Join(scheme, "://", host, colon, port, t.Path, mark, query), true
}

// schemeFor returns the scheme of a host for which neither the log nor the user gave one.
func (d Defaults) schemeFor(authority, port string) string {
	if port == "80" {
		return "http"
	}
	if scheme, known, ok := cutScheme(d.Origin); ok && strings.EqualFold(known, authority) {
		return scheme
	}
	return "https"
}

// schemeOf reads a logged scheme. It returns "" for anything else, such as the "HTTP/1.1" of a protocol field.
func schemeOf(text string) string {
	switch strings.ToLower(text) {
	case "http", "ws":
		return "http"
	case "https", "wss":
		return "https"
	}
	return ""
}

// splitPort splits "host:port", and puts a bare IPv6 address in brackets.
func splitPort(authority string) (host, port string) {
	colon := strings.LastIndexByte(authority, ':')
	switch {
	case colon < 0 || strings.HasSuffix(authority, "]"):
		return authority, ""
	case authority[0] != '[' && strings.IndexByte(authority, ':') < colon:
		return "[" + authority + "]", ""
	}
	return authority[:colon], authority[colon+1:]
}

// isHost rejects the "_" of nginx's default server. It also rejects a host that would change the rest of the URL,
// since a client can put anything in its Host header.
func isHost(host string) bool {
	return host != "" && host != Absent && host != "_" && !strings.ContainsAny(host, `/?#@\ `)
}

// Value returns a field, or "" if it is Absent.
func Value(field string) string {
	if field == Absent {
		return ""
	}
	return field
}

// SplitLine reads a request line, such as "GET /a HTTP/1.1". The version may be missing, as in HTTP/0.9, and the
// target may hold spaces. ok is false unless the line asks for a path or a URL.
func SplitLine(line string) (method, target string, ok bool) {
	method, target, _ = strings.Cut(line, " ")
	if last := strings.LastIndexByte(target, ' '); last >= 0 && strings.HasPrefix(target[last+1:], "HTTP/") {
		target = target[:last]
	}
	target = strings.Trim(target, " ")
	return method, target, isMethod(method) && NamesResource(target)
}

func isMethod(word string) bool {
	for i := range len(word) {
		if c := word[i]; (c|0x20)-'a' >= 26 && c != '-' && c != '_' {
			return false
		}
	}
	return word != ""
}
