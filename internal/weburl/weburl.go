// Package weburl reads URLs as leniently as crawlers write them, which net/url
// does not: spaces, bad escapes, "_" in hosts, angle brackets and invalid UTF-8
// all pass.
package weburl

import (
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// MaxLength is the longest URL that is read, in bytes.
const MaxLength = 64 << 10

// RobotsPath is where an origin keeps its rules.
const RobotsPath = "/robots.txt"

// An Origin is a scheme, host and port in their one canonical form.
type Origin struct {
	Scheme string // http, https or ftp
	Host   string // lower case and punycode; IPv4 is in dotted decimal, and IPv6 keeps its brackets
	Port   string // empty for the scheme's default
}

// A URL is an origin and what a request to it would ask for.
type URL struct {
	Origin
	Path string // with the query and without the fragment, as written; starts with "/"
}

var defaultPorts = map[string]string{"http": "80", "https": "443", "ftp": "21"}

// hostProfile maps international names as browsers do, but accepts any name that DNS could serve.
var hostProfile = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.ValidateLabels(false))

// Parse reads an absolute http, https or ftp URL, and reports whether it could.
func Parse(raw string) (URL, bool) { return new(Parser).Parse(raw) }

// A Parser reads a series of URLs. It parses an origin once for all that follow with the same start,
// as in a log or a sorted table.
type Parser struct {
	start  string // the last URL up to its path
	origin Origin
}

// Parse is the function of that name.
func (p *Parser) Parse(raw string) (URL, bool) {
	if len(raw) > MaxLength {
		return URL{}, false
	}
	if raw = strings.TrimSpace(raw); strings.HasPrefix(raw, "<") {
		raw = strings.TrimSpace(Unbracket(raw))
	}
	rest, isKnown := strings.CutPrefix(raw, p.start)
	if !isKnown || p.start == "" || !strings.HasPrefix(rest, "/") {
		scheme, afterScheme, ok := cutScheme(raw)
		if ok {
			p.origin, rest, ok = cutOrigin(scheme, afterScheme)
		}
		if !ok {
			p.start = ""
			return URL{}, false
		}
		p.start = raw[:len(raw)-len(rest)]
	}
	path, _, _ := strings.Cut(rest, "#")
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	return URL{p.origin, path}, true
}

// Unbracket removes one enclosing pair of angle brackets, as wget writes them.
func Unbracket(raw string) string {
	if len(raw) >= 2 && raw[0] == '<' && raw[len(raw)-1] == '>' {
		return raw[1 : len(raw)-1]
	}
	return raw
}

// IsRobots reports whether u is exactly its origin's robots.txt.
func (u URL) IsRobots() bool { return u.Path == RobotsPath }

func (u URL) String() string { return u.Origin.String() + u.Path }

func (o Origin) String() string {
	if o.Port == "" {
		return o.Scheme + "://" + o.Host
	}
	return o.Scheme + "://" + o.Host + ":" + o.Port
}

// PrefixOf returns o.String() if url starts with it, and else "". It does not allocate.
func (o Origin) PrefixOf(url string) string {
	rest, hasScheme := strings.CutPrefix(url, o.Scheme)
	rest, hasSlashes := strings.CutPrefix(rest, "://")
	rest, hasHost := strings.CutPrefix(rest, o.Host)
	hasPort := o.Port == ""
	if !hasPort && strings.HasPrefix(rest, ":") {
		rest, hasPort = strings.CutPrefix(rest[1:], o.Port)
	}
	if o.Host == "" || !hasScheme || !hasSlashes || !hasHost || !hasPort {
		return ""
	}
	return url[:len(url)-len(rest)]
}

// isIP reports whether the host is an address rather than a name.
func (o Origin) isIP() bool {
	return strings.HasPrefix(o.Host, "[") || strings.TrimRight(o.Host, "0123456789.") == ""
}

func cutScheme(s string) (scheme, rest string, ok bool) {
	for _, scheme := range [...]string{"https", "http", "ftp"} {
		n := len(scheme)
		if len(s) > n+2 && s[n:n+3] == "://" && (s[:n] == scheme || strings.EqualFold(s[:n], scheme)) {
			return scheme, s[n+3:], true
		}
	}
	return "", "", false
}

// cutOrigin reads the authority with which s starts. Nearly every one is a lower-case ASCII
// host name with no port or user, and needs no more parsing than to find its end.
func cutOrigin(scheme, s string) (origin Origin, rest string, ok bool) {
	name := 0
	for name < len(s) && isInName[s[name]] {
		name++
	}
	end := name
	for end < len(s) && s[end] != '/' && s[end] != '?' && s[end] != '#' {
		end++
	}
	if name == end && name > 0 && s[0] != '.' {
		return Origin{Scheme: scheme, Host: canonicalIPv4(s[:end])}, s[end:], true
	}
	origin, ok = parseAuthority(scheme, s[:end])
	return origin, s[end:], ok
}

var isInName = func() (set [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789.-_" {
		set[c] = true
	}
	return set
}()

func parseAuthority(scheme, authority string) (Origin, bool) {
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	port := ""
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		host, port = host[:colon], host[colon+1:]
	}
	if port != "" {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil {
			return Origin{}, false
		}
		port = strconv.FormatUint(number, 10)
		if port == defaultPorts[scheme] {
			port = ""
		}
	}
	host, ok := canonicalHost(host)
	return Origin{scheme, host, port}, ok
}

func canonicalHost(host string) (string, bool) {
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		address, err := netip.ParseAddr(host[1 : len(host)-1])
		return "[" + address.WithZone("").String() + "]", err == nil && address.Is6()
	}
	host, err := url.PathUnescape(host)
	if err != nil || !utf8.ValidString(host) {
		return "", false
	}
	if strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		if host, err = hostProfile.ToASCII(host); err != nil {
			return "", false
		}
	}
	host = canonicalIPv4(strings.ToLower(host))
	forbidden := func(r rune) bool { return r <= ' ' || r >= 0x7f || strings.ContainsRune(`#%/:<>?@[\]^|"`, r) }
	return host, strings.Trim(host, ".") != "" && !strings.ContainsFunc(host, forbidden)
}

// WithoutUser returns a URL without the name and password before its host.
func WithoutUser(url string) string {
	if !strings.Contains(url, "@") {
		return url
	}
	scheme, rest, _ := strings.Cut(url, "://")
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return url
}
