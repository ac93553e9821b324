package tablefile

import (
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
)

// The usual names of the columns that describe a request. Within a list, an earlier name is preferred.
var (
	userAgentNames = []string{"user_agent", "http_user_agent", "ClientRequestUserAgent", "request_user_agent",
		"cs(User-Agent)", "user_agent.original", "ua"}
	methodNames = []string{"method", "request_method", "http_method", "ClientRequestMethod", "cs-method",
		"request_type"}
	referrerNames = []string{"referrer", "referer", "http_referer", "http_referrer", "ClientRequestReferer",
		"request_referer", "cs(Referer)", "via"}
	clientIPNames = []string{"client_ip", "remote_addr", "remote_ip", "c-ip", "ip"}
	redirectNames = []string{"fetch_redirect", "redirect", "redirect_url", "redirect_to", "sent_http_location",
		"resp_headers.Location"}
	logStatusNames = []string{"status", "status_code", "http_status", "response_status", "EdgeResponseStatus",
		"sc-status"}
)

// The usual names of the columns from which a log's URL is put together, also in order of preference.
var (
	// targetNames are for the path and query as the client sent them. A separate query may have been rewritten.
	targetNames = []string{"request_uri", "ClientRequestURI", "request", "request_line"}
	pathNames   = slices.Concat(targetNames,
		[]string{"uri", "url", "request_url", "cs-uri-stem", "ClientRequestPath", "request_path", "path"})
	queryNames = []string{"query", "query_string", "args", "cs-uri-query"}
	hostNames  = []string{"http_host", "x-host-header", "ClientRequestHost", "request_host", "cs-host", "host", "vhost",
		"authority", "server_name", "domain", "hostname"}
	portNames    = []string{"server_port", "s-port"}
	schemeNames  = []string{"scheme", "request_scheme", "ClientRequestScheme", "cs-protocol", "protocol"}
	logTimeNames = []string{"EdgeStartTimestamp", "msec", "time_iso8601", "time_local"}
)

const (
	// Our own urls table has these two.
	clientKindName = "client_kind"
	precisionName  = "time_precision_us"
	// tlsName is a column that Caddy leaves out of a request that was not encrypted.
	tlsName = "request.tls.version"
)

// named returns the columns that have one of the names, best first: by the order of the names, and then the least
// nested.
func (c *chooser) named(names ...string) []int {
	candidates := c.where(func(col column) bool { return col.form != unreadable && col.hasName(names...) })
	depth := func(i int) int { return strings.Count(c.columns[i].name, ".") }
	rank := func(i int) int {
		return slices.IndexFunc(names, func(n string) bool { return c.columns[i].hasName(n) })
	}
	slices.SortStableFunc(candidates, func(a, b int) int {
		if rank(a) != rank(b) {
			return rank(a) - rank(b)
		}
		return depth(a) - depth(b)
	})
	return candidates
}

// chooseFirst gives a role to the first of the candidates, if there is one.
func (c *chooser) chooseFirst(r role, candidates []int) {
	if len(candidates) > 0 {
		c.chosen[r] = candidates[0]
	}
}

// holdsTarget reports whether a value is a path, or a request line.
func holdsTarget(value string) bool {
	_, _, isLine := logfield.SplitLine(value)
	return isLine || logfield.IsPath(value)
}

// chooseLogURL finds out whether the table is a server's log, and if so chooses the columns of its URLs.
//
// A log has a column of paths, and a host or a client beside it. A corpus may also have a "domain", and the "path"
// of a file. So whole URLs are preferred to paths: in a column with a usual name, and unless the table has clients,
// in any column.
func (c *chooser) chooseLogURL(opts Options) {
	hosts := c.named(hostNames...)
	hasClients := len(c.named(slices.Concat(userAgentNames, clientIPNames, methodNames)...)) > 0
	if len(hosts) == 0 && !hasClients && opts.Defaults.Origin == "" {
		return
	}
	paths := c.named(pathNames...)
	rivals := c.where(func(col column) bool {
		return col.form == text && !c.isOtherURL(col) && (!hasClients || col.hasName(urlNames...))
	})
	if c.chosen[urlRole] != absent {
		paths, rivals = []int{c.chosen[urlRole]}, nil
	}
	first := slices.IndexFunc(paths, func(i int) bool { return len(c.holding([]int{i}, mostly, holdsTarget)) > 0 })
	rivals = filter(rivals, func(i int) bool { return !slices.Contains(hosts, i) })
	if first < 0 || len(c.holding(rivals, mostly, isURL)) > 0 {
		return
	}
	c.isLog = true
	c.chosen[urlRole] = paths[first]
	c.chooseFirst(hostRole, hosts)
	c.chooseFirst(portRole, c.named(portNames...))
	c.chooseFirst(schemeRole, c.named(schemeNames...))
	c.chooseFirst(tlsRole, c.named(tlsName))
	if !c.columns[paths[first]].hasName(targetNames...) {
		c.chooseFirst(queryRole, c.named(queryNames...))
	}
}

// lacksOrigin reports whether the table is a log in which most of the first requests name no host. A few such
// requests are to be expected in any log.
func (c *chooser) lacksOrigin() bool {
	if !c.isLog {
		return false
	}
	paths, _ := c.source.sample(c.chosen[urlRole]) // A failure is reported when the rows are read.
	var hosts []string
	if c.chosen[hostRole] != absent {
		hosts, _ = c.source.sample(c.chosen[hostRole])
	}
	balance := 0
	for i, path := range paths {
		target := logfield.Target{Path: path}
		if _, requested, ok := logfield.SplitLine(path); ok {
			target.Path = requested
		}
		if i < len(hosts) {
			target.Host = hosts[i]
		}
		if _, hasHost := (logfield.Defaults{}).URL(target); !hasHost {
			balance++
		} else if logfield.NamesResource(target.Path) {
			balance--
		}
	}
	return balance > 0
}

// isOtherURL reports whether a column's name says that its URLs are not those that were requested.
func (c *chooser) isOtherURL(col column) bool {
	name := fold(col.name)
	for _, word := range [...]string{"referer", "referrer", "redirect", "parent"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	// Beside a status, a location is that of a redirect.
	return col.hasName("via") || col.hasName("location") && len(c.named(logStatusNames...)) > 0
}

// chooseRequestColumns finds the client, the referrer and the redirect. Names such as "method", "ip" and "status"
// have other meanings in a corpus, so they count only in a log, or beside a User-Agent.
func (c *chooser) chooseRequestColumns() {
	choose := func(r role, names ...string) {
		found := c.named(names...)
		if !c.isLog {
			beside := c.besideURL(names...)
			found = filter(found, func(i int) bool { return slices.Contains(beside, i) || isHeader(c.columns[i]) })
		}
		c.chooseFirst(r, filter(found, func(i int) bool { return i != c.chosen[urlRole] }))
	}
	choose(userAgentRole, userAgentNames...)
	choose(referrerRole, referrerNames...)
	choose(redirectRole, redirectNames...)
	if !c.isLog && c.chosen[userAgentRole] == absent {
		return
	}
	choose(clientKindRole, clientKindName)
	choose(methodRole, methodNames...)
	choose(clientIPRole, clientIPNames...)
	if c.chosen[statusRole] == absent {
		choose(statusRole, logStatusNames...)
	}
}

// isHeader reports whether a column is nested in a structure of HTTP headers.
func isHeader(col column) bool { return strings.Contains(strings.ToLower(col.name), "headers.") }
