package tablefile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logformat"
)

// The usual names of the columns that describe a request. Within a list, an earlier name is preferred.
var (
	userAgentNames = []string{"user_agent", "http_user_agent", "ClientRequestUserAgent", "request_user_agent",
		"cs(User-Agent)", "user_agent.original", "ua"}
	methodNames = []string{"method", "request_method", "http_method", "ClientRequestMethod", "cs-method",
		"request_type", "verb"}
	referrerNames = []string{"referrer", "referer", "http_referer", "http_referrer", "ClientRequestReferer",
		"request_referer", "cs(Referer)", "via"}
	clientIPNames = []string{"client_ip", "remote_addr", "remote_ip", "c-ip", "client_addr",
		"client_address", "remote_address", "source_ip", "src_ip", "visitor_ip", "user_ip", "ip", "ip_address"}
	// anyIPNames do not say whose address it is. In a crawler's table it is the server's.
	anyIPNames        = []string{"ip", "ip_address", "remote_ip_address"}
	forwardedForNames = []string{"forwarded_for", "x_forwarded_for", "http_x_forwarded_for", "xff", "cf_connecting_ip",
		"http_cf_connecting_ip", "x_real_ip", "http_x_real_ip"}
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
	// logAgentName is the User-Agent only in a log, where Logstash and Fluentd call it so.
	logAgentName = "agent"
)

// named returns the readable columns that have one of the names, best first: by the order of the names, and then the
// least nested.
func (c *chooser) named(names ...string) []int {
	candidates := c.where(func(col column) bool { return col.form != unreadable && col.hasName(names...) })
	rank := func(i int) int {
		return slices.IndexFunc(names, func(n string) bool { return c.columns[i].hasName(n) })
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Or(rank(a)-rank(b), c.compareDepth(a, b)) })
	return candidates
}

// chooseFirst gives a role to the first of the candidates, if there is one and the role is not stated.
func (c *chooser) chooseFirst(r role, candidates []int) {
	if len(candidates) > 0 && !c.isStated[r] {
		c.chosen[r] = candidates[0]
	}
}

// holdsTarget reports whether a value is a path, or a request line.
func holdsTarget(value string) bool {
	_, _, isLine := logfield.SplitLine(value)
	return isLine || logfield.IsPath(value)
}

// chooseLogURL finds out whether the table is a server's log, and if so chooses the columns of its URLs.
func (c *chooser) chooseLogURL(opts Options) {
	if !c.isLog {
		path := c.findPaths(opts)
		if path == absent {
			return
		}
		c.isLog, c.chosen[urlRole] = true, path
	}
	c.chooseFirst(hostRole, c.named(hostNames...))
	c.chooseFirst(portRole, c.named(portNames...))
	c.chooseFirst(schemeRole, c.named(schemeNames...))
	c.chooseFirst(tlsRole, c.named(tlsName))
	if !c.columns[c.chosen[urlRole]].hasName(targetNames...) {
		c.chooseFirst(queryRole, c.named(queryNames...))
	}
}

// findPaths returns the column of a log's paths, or absent if the table is no log.
//
// A log has a column of paths, and a host or a client beside it. A corpus may also have a "domain", and the "path"
// of a file. So whole URLs are preferred to paths: in a column with a usual name, and unless the table has clients,
// in any column.
func (c *chooser) findPaths(opts Options) int {
	hosts := c.named(hostNames...)
	hasClients := c.isStated[userAgentRole] || c.isStated[clientIPRole] ||
		len(c.named(slices.Concat(userAgentNames, clientIPNames, methodNames)...)) > 0
	if len(hosts) == 0 && !c.isStated[hostRole] && !hasClients && opts.Defaults.Origin == "" {
		return absent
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
		return absent
	}
	return paths[first]
}

// seemsUnknownLog reports whether a table has paths and clients, and no column that is named for URLs. Any candidates
// for that role then hold referrers.
func (c *chooser) seemsUnknownLog(candidates []int) bool {
	t, isText := c.source.(*Text)
	isUnnamed := len(candidates) > 0 && !c.columns[candidates[0]].hasName(urlNames...)
	if !isUnnamed && (!isText || !t.headerless) {
		return false
	}
	texts := c.where(func(col column) bool { return col.form == text })
	return len(c.holding(texts, mostly, holdsTarget)) > 0 &&
		(len(c.named(userAgentNames...)) > 0 || len(c.holding(texts, mostly, logfield.IsIP)) > 0)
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
	var urls logfield.Joiner
	balance := 0
	for i, path := range paths {
		target := logfield.Target{Path: path}
		if _, requested, ok := logfield.SplitLine(path); ok {
			target.Path = requested
		}
		if i < len(hosts) {
			target.Host = headerValue(hosts[i], hostRole)
		}
		if _, hasHost := urls.URL(&target); !hasHost {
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
	if c.chosen[userAgentRole] == absent && (c.isLog || slices.ContainsFunc(c.named(clientIPNames...), c.namesClient)) {
		choose(userAgentRole, logAgentName)
	}
	choose(referrerRole, referrerNames...)
	choose(redirectRole, redirectNames...)
	if !c.isLog && c.chosen[userAgentRole] == absent {
		return
	}
	choose(clientKindRole, clientKindName)
	if c.chosen[clientKindRole] != absent {
		choose(inputKindRole, "input_kind")
		choose(reasonRole, "reason")
	}
	choose(methodRole, methodNames...)
	choose(clientIPRole, clientIPNames...)
	if c.chosen[clientIPRole] == absent {
		c.chooseFirst(clientIPRole, c.holding(c.where(mayNameClient), mostly, logfield.EndsWithIP))
	}
	if i := c.chosen[clientIPRole]; i != absent && !c.isStated[clientIPRole] && c.columns[i].hasName("client_ip") {
		choose(peerRole, "remote_addr", "remote_ip")
	}
	if c.chosen[statusRole] == absent {
		choose(statusRole, logStatusNames...)
	}
	choose(forwardedForRole, forwardedForNames...)
	choose(secondsRole, "request_time")
	choose(levelRole, "level", "log_level", "severity")
	for _, exclusion := range logformat.Exclusions {
		if i := indexOf(c.columns, exclusion.Key); i != absent {
			c.chosen[exclusionRole], c.excluded = i, exclusion.Values
			break
		}
	}
}

var (
	clientWords = regexp.MustCompile(`client|remote|visitor|caller|peer|real|req|user`)
	serverWords = regexp.MustCompile(`server|upstream|resp|forward`)
)

// mayNameClient reports whether a column with no usual name is the client's, should it hold addresses. Without that
// column, a server's log would pass for a crawler's own, and a forged name would be a breach.
func mayNameClient(col column) bool {
	name := fold(col.name)
	return col.form == text && clientWords.MatchString(name) && !serverWords.MatchString(name) &&
		!col.hasName(forwardedForNames...) && !col.hasName(hostNames...)
}

// namesClient reports whether a column of addresses is known to hold those of clients.
func (c *chooser) namesClient(column int) bool {
	return c.isStated[clientIPRole] || !c.columns[column].hasName(anyIPNames...)
}

// dropRequestColumns leaves unread the columns that were stated, and that say only who asked and how.
func (c *chooser) dropRequestColumns() {
	for r := userAgentRole; r < roleCount; r++ {
		c.chosen[r] = absent
	}
}

// isHeader reports whether a column is nested in a structure of HTTP headers.
func isHeader(col column) bool { return strings.Contains(strings.ToLower(col.name), "headers.") }
