package addresses

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
)

// A Checker holds the addresses of some crawlers, and of the site's proxies. It is safe for concurrent use.
type Checker struct {
	ranges  map[string]*Set
	proxies *Set
}

// sharedSpace is that of RFC 6598. It is not routed on the internet, and clouds use it for their load balancers.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// NewChecker takes the prefixes of each crawler, by its token in lower case, and those of the proxies.
func NewChecker(ranges map[string][]netip.Prefix, proxies []netip.Prefix) *Checker {
	c := &Checker{ranges: map[string]*Set{}, proxies: NewSet(append(slices.Clip(proxies), sharedSpace))}
	for crawler, prefixes := range ranges {
		c.ranges[crawler] = NewSet(prefixes)
	}
	return c
}

// RangeOf returns the crawler's addresses, or nil if none were given.
func (c *Checker) RangeOf(crawler string) *Set { return c.ranges[strings.ToLower(crawler)] }

// A Route is what a line of a log says of where its request came from.
type Route struct {
	// Client is the address that the log gives as the client's.
	Client string
	// Peer is the address that connected to the server, and ForwardedFor the header X-Forwarded-For.
	// Either may be a list with commas.
	Peer, ForwardedFor string
}

// Check checks a request that names the crawler.
func (c *Checker) Check(crawler, peer, forwardedFor string) analyze.Address {
	return c.CheckRoute(c.RangeOf(crawler), &Route{peer, peer, forwardedFor})
}

// CheckRoute checks a request against the range of the crawler that it names, which may be nil.
func (c *Checker) CheckRoute(crawler *Set, r *Route) analyze.Address {
	if crawler == nil {
		return analyze.Address{IP: c.clientOf(r), Check: analyze.AddressUnchecked}
	}
	switch text, address := c.sender(r); {
	case !address.IsValid():
		return analyze.Address{IP: r.Client, Check: analyze.AddressMissing}
	case crawler.Contains(address):
		return analyze.Address{IP: text, Check: analyze.AddressInRange}
	default:
		return analyze.Address{IP: text, Check: analyze.AddressOutsideRange}
	}
}

// clientOf returns the log's own choice of address, unless that is a proxy's and so tells no clients apart.
func (c *Checker) clientOf(r *Route) string {
	if r.ForwardedFor == "" {
		return r.Client
	}
	if _, address := parseHop(r.Client); address.IsValid() && !c.isProxy(address) {
		return r.Client
	}
	text, _ := c.sender(r)
	return cmp.Or(text, r.Client)
}

// sender returns the last address of the route that is not a proxy's. Each proxy appends the address that it was
// called from, so whatever stands before that one was sent by the client, and can be forged. For the same reason the
// search ends, with no address, at a hop that is missing or cannot be read.
func (c *Checker) sender(r *Route) (string, netip.Addr) {
	for _, list := range [...]string{r.Peer, r.ForwardedFor} {
		for end := len(list); end >= 0; {
			comma := strings.LastIndexByte(list[:end], ',')
			text, address := parseHop(list[comma+1 : end])
			if !address.IsValid() || !c.isProxy(address) {
				return text, address
			}
			end = comma
		}
	}
	return "", netip.Addr{}
}

// IsProxy reports whether an address is a proxy's, and so tells no clients apart.
func (c *Checker) IsProxy(text string) bool {
	_, address := parseHop(text)
	return address.IsValid() && c.isProxy(address)
}

func (c *Checker) isProxy(a netip.Addr) bool {
	return !a.IsGlobalUnicast() || a.IsPrivate() || c.proxies.Contains(a)
}

// parseHop reads an address that may have a port. It returns the address's text without the port, or "".
func parseHop(hop string) (string, netip.Addr) {
	hop = strings.TrimSpace(hop)
	switch {
	case strings.HasPrefix(hop, "unix:"): // This is how nginx logs a proxy on its own machine.
		return hop, netip.IPv6Loopback()
	case strings.HasPrefix(hop, "["):
		hop, _, _ = strings.Cut(hop[1:], "]")
	case strings.Count(hop, ":") == 1:
		hop, _, _ = strings.Cut(hop, ":")
	}
	address, err := netip.ParseAddr(hop)
	if err != nil {
		return "", netip.Addr{}
	}
	return hop, address.Unmap()
}
