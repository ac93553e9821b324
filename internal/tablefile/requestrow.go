package tablefile

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// These are values in our own urls table.
const (
	unnamedClient    = "unnamed" // the client_kind of a request with no User-Agent
	serverLogInput   = "server_log"
	notFetchedReason = "not_fetched"
)

// requestColumns say how to read the columns that describe a request.
type requestColumns struct {
	present      bool // the table has some of them
	isLog        bool // its URLs are put together from several columns
	fromServer   bool // it is a server's log, perhaps with whole URLs
	isCloudFront bool // URLs are encoded once more than they were sent
	isW3C        bool // the spaces in headers are escaped

	roles    []role // those that the table has
	urls     logfield.Joiner
	excluded *regexp.Regexp // the values of exclusionRole that mark a row which no client asked for
	ids      recentIDs
}

func (c *chooser) requestColumns(defaults logfield.Defaults) requestColumns {
	has := func(r role) bool { return c.chosen[r] != absent }
	hasName := func(r role, name string) bool { return has(r) && c.columns[c.chosen[r]].hasName(name) }
	namesClient := has(clientIPRole) && c.namesClient(c.chosen[clientIPRole])
	var roles []role
	for r := schemeRole; r < roleCount; r++ {
		if has(r) {
			roles = append(roles, r)
		}
	}
	return requestColumns{
		roles:        roles,
		present:      c.isLog || has(userAgentRole) || has(referrerRole) || has(redirectRole) || has(methodRole),
		isLog:        c.isLog,
		fromServer:   c.isLog || logOf(c.source) == nil && has(userAgentRole) && (namesClient || has(forwardedForRole)),
		isCloudFront: hasName(hostRole, "x-host-header"),
		isW3C:        hasName(userAgentRole, "cs(User-Agent)"),
		urls:         logfield.Joiner{Defaults: defaults},
		excluded:     c.excluded,
	}
}

// value returns the text of a role in row i. It is "" for null.
func (r *Reader) value(of role, i int) string {
	if r.format == Log {
		return r.vectors[of].texts[i]
	}
	return headerValue(r.vectors[of].text(i), of)
}

// headerNames gives the header that each role is read from, in a column that holds them all.
var headerNames = [roleCount]string{
	hostRole: "Host", userAgentRole: "User-Agent", referrerRole: "Referer", forwardedForRole: "X-Forwarded-For",
}

// headerValue reads a value of a table. Caddy and Vercel log a header as the list of its values, and AWS WAF logs one
// list of the names and values of all.
func headerValue(value string, of role) string {
	only, isList := strings.CutPrefix(value, `["`)
	only, isClosed := strings.CutSuffix(only, `"]`)
	switch {
	case value == "[]" || timetext.IsNull(value):
		return ""
	case isList && isClosed && !strings.ContainsAny(only, `"\`):
		return only
	case !isList && (headerNames[of] == "" || !strings.HasPrefix(value, "[{")):
		return value
	}
	values := headerValues(value, headerNames[of])
	if of != forwardedForRole && of != clientIPRole && len(values) > 0 {
		return values[0]
	}
	return strings.Join(values, ", ")
}

// headerValues returns the values of a header from a JSON list of either kind, or else the text as it is.
func headerValues(list, name string) []string {
	var values []string
	if json.Unmarshal([]byte(list), &values) == nil {
		return values
	}
	var headers []struct{ Name, Value string }
	if json.Unmarshal([]byte(list), &headers) != nil {
		return []string{list}
	}
	values = nil
	for _, header := range headers {
		if strings.EqualFold(header.Name, name) {
			values = append(values, header.Value)
		}
	}
	return values
}

// field returns a cell of the current row, and takes a dash for no value.
func (r *Reader) field(of role) string { return logfield.Value(r.cells[of]) }

// readRequest sets the fields of the row that describe its request.
func (r *Reader) readRequest(i int) error {
	for _, of := range r.requests.roles {
		r.cells[of] = r.value(of, i)
	}
	row := &r.row
	row.Method = strings.ToUpper(r.field(methodRole))
	row.Referrer, row.Redirect = r.field(referrerRole), r.field(redirectRole)
	row.ContentType = r.field(contentTypeRole)
	row.FromServer = r.requests.fromServer
	r.readAddresses()
	if r.vectors[clientKindRole] != nil {
		r.readAuditedClient(i)
	} else {
		r.readClient()
	}
	if !row.FromServer {
		return nil
	}
	row.StartOffset = duration(r.field(secondsRole), time.Second) + duration(r.field(millisRole), time.Millisecond)
	row.NoRequest = r.requests.excluded != nil && r.requests.excluded.MatchString(r.cells[exclusionRole]) ||
		r.vectors[requestIDRole] != nil && row.URL != "" && r.requests.ids.repeats(r.cells[requestIDRole])
	if r.requests.isLog {
		return r.readLogURL()
	}
	return nil
}

// readAddresses reads the client's address. X-Forwarded-For stands in for it in a log that has no other.
func (r *Reader) readAddresses() {
	row := &r.row
	client, forwarded := r.field(clientIPRole), r.field(forwardedForRole)
	if r.requests.isW3C {
		forwarded = logfield.W3CHeader(forwarded)
	}
	// In a table that has the column, a row that lacks the peer has only a header that anyone can forge.
	hasNoOther := r.vectors[clientIPRole] == nil || (r.format == Log && r.cells[clientIPRole] == "")
	if forwarded == client || hasNoOther {
		client, forwarded = forwarded, ""
	}
	row.ClientIP, row.ForwardedFor, row.Peer = logfield.SplitClient(client)
	if forwarded != "" {
		row.ForwardedFor = forwarded
	}
	// The server may have taken its client from the start of X-Forwarded-For, which can be forged.
	if r.vectors[peerRole] != nil {
		_, _, row.Peer = logfield.SplitClient(r.field(peerRole))
		if row.ForwardedFor == "" && row.Peer != row.ClientIP {
			row.ForwardedFor = client
		}
	}
}

// duration reads a number of units. It returns 0 for anything that a request cannot have taken.
func duration(text string, unit time.Duration) time.Duration {
	if text == "" {
		return 0
	}
	n, err := strconv.ParseFloat(text, 64)
	if n *= float64(unit); err == nil && n > 0 && n < float64(timetext.Day) {
		return time.Duration(n).Round(time.Microsecond)
	}
	return 0
}

func (r *Reader) readClient() {
	agent := r.cells[userAgentRole]
	if r.requests.isW3C {
		agent = logfield.W3CHeader(agent)
	}
	r.row.UserAgent = logfield.Value(agent)
	// A server's table leaves the header empty only when none was sent. Elsewhere it may just be unknown.
	r.row.HasClient = agent != "" || r.row.FromServer && r.format != Log && r.vectors[userAgentRole] != nil
}

// readAuditedClient reads the client from our own urls table, which states its kind. In one with no input_kind, only
// the rows that came from a server's log have an address.
func (r *Reader) readAuditedClient(i int) {
	row := &r.row
	kind := r.cells[clientKindRole]
	row.HasClient, row.UserAgent = kind != "", ""
	if row.HasClient && kind != unnamedClient && r.vectors[userAgentRole] != nil {
		row.UserAgent = r.vectors[userAgentRole].text(i)
	}
	input := r.cells[inputKindRole]
	row.FromServer = r.requests.isLog || input == serverLogInput || input == "" && row.ClientIP != ""
	row.NotSent = r.cells[reasonRole] == notFetchedReason
}

// readLogURL puts the row's URL together. If it cannot, a line is lost, and a row of a table has a bad URL.
func (r *Reader) readLogURL() error {
	row := &r.row
	target := logfield.Target{
		Scheme: r.cells[schemeRole], Host: r.cells[hostRole], Port: r.cells[portRole],
		Path: row.URL, Query: r.cells[queryRole],
	}
	if method, path, ok := logfield.SplitLine(target.Path); ok {
		row.Method, target.Path = strings.ToUpper(method), path
	} else if !logfield.NamesResource(target.Path) {
		return r.readOtherLine()
	}
	if r.vectors[tlsRole] != nil && r.cells[tlsRole] == "" && r.requests.urls.Scheme == "" {
		target.Scheme = "http"
	}
	if r.requests.isCloudFront {
		target.Path, target.Query = logfield.CloudFrontURL(target.Path), logfield.CloudFrontURL(target.Query)
		row.Referrer = logfield.CloudFrontURL(row.Referrer)
	}
	var hasHost bool
	row.URL, hasHost = r.requests.urls.URL(&target)
	if !hasHost && r.format == Log {
		return r.Text().fault(problem.BadRow, true, "the request names no host; give one with --origin")
	}
	return nil
}

// readOtherLine reads a row of a log that has no path or URL. It records no request only if it shows that.
func (r *Reader) readOtherLine() error {
	row, table := &r.row, r.Text()
	hasRequest := row.URL != "" || row.Method != "" || row.UserAgent != "" || row.Status != 0 && row.ClientIP != ""
	isMessage := !hasRequest && r.cells[levelRole] != "" || table != nil && table.isMessage
	row.NoRequest = row.NoRequest || isMessage || logfield.AsksForNoURL(row.Method, row.URL, row.Status)
	if !row.NoRequest && r.format == Log {
		return table.fault(problem.BadRow, true, "the request has no path or URL that can be read")
	}
	return nil
}

// recentIDs holds the latest IDs of requests, in two generations so that its size is bounded.
type recentIDs struct{ newer, older map[string]bool }

// repeats reports whether id is a recent one, and notes it.
func (ids *recentIDs) repeats(id string) bool {
	const generation = 1 << 15
	if id == "" || ids.newer[id] || ids.older[id] {
		return id != ""
	}
	if ids.newer == nil || len(ids.newer) == generation {
		ids.older, ids.newer = ids.newer, map[string]bool{}
	}
	ids.newer[strings.Clone(id)] = true
	return false
}
