package weburl

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// RegisteredDomain returns the name that the host's owner registered, or "" for
// an address or a bare suffix. As in Common Crawl's index, only the registries'
// own suffixes count: the domain of a.blogspot.com is blogspot.com.
func (o Origin) RegisteredDomain() string {
	if o.isIP() {
		return ""
	}
	host := strings.TrimSuffix(o.Host, ".")
	suffix, official := publicsuffix.PublicSuffix(host)
	for !official && strings.Contains(suffix, ".") {
		_, parent, _ := strings.Cut(suffix, ".")
		suffix, official = publicsuffix.PublicSuffix(parent)
	}
	owner, ok := strings.CutSuffix(host, "."+suffix)
	if !ok {
		return ""
	}
	return host[strings.LastIndexByte(owner, '.')+1:]
}

// privateEndings are reserved for examples and private networks, or are commonly used in them.
var privateEndings = []string{
	"example", "test", "invalid", "localhost", "local", "localdomain", "internal", "intranet", "lan", "home", "corp",
}

// HasKnownEnding reports whether the host is an address or ends as domains do, which a file's name seldom does.
func (o Origin) HasKnownEnding() bool {
	suffix, official := publicsuffix.PublicSuffix(o.Host)
	return official || strings.Contains(suffix, ".") || slices.Contains(privateEndings, suffix) || o.isIP()
}
