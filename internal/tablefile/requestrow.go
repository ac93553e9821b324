package tablefile

import (
	"encoding/json"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/timetext"
)

// unnamedClient is the client_kind of a request with no User-Agent.
const unnamedClient = "unnamed"

// requestColumns say how to read the columns that describe a request.
type requestColumns struct {
	present      bool // the table has some of them
	isLog        bool
	isLines      bool // the table is a log of text lines, whose values need no cleaning
	isCloudFront bool // URLs are encoded once more than they were sent
	isW3C        bool // the User-Agent's spaces are escaped
	defaults     logfield.Defaults
}

func (c *chooser) requestColumns(defaults logfield.Defaults) requestColumns {
	hasName := func(r role, name string) bool { return c.chosen[r] != absent && c.columns[c.chosen[r]].hasName(name) }
	return requestColumns{
		present: c.isLog || c.chosen[userAgentRole] != absent || c.chosen[referrerRole] != absent ||
			c.chosen[redirectRole] != absent,
		isLog:        c.isLog,
		isLines:      logOf(c.source) != nil,
		isCloudFront: hasName(hostRole, "x-host-header"),
		isW3C:        hasName(userAgentRole, "cs(User-Agent)"),
		defaults:     defaults,
	}
}

// cell returns the text of a role in row i. It is "" for null, and if the table has no such column.
func (r *Reader) cell(of role, i int) string {
	if r.vectors[of] == nil {
		return ""
	}
	value := r.vectors[of].text(i)
	if r.requests.isLines {
		return value
	}
	// Caddy logs each header as a list of its values.
	if strings.HasPrefix(value, `["`) {
		var list []string
		if json.Unmarshal([]byte(value), &list) == nil {
			return list[0]
		}
	}
	if timetext.IsNull(value) {
		return ""
	}
	return value
}

// readRequest sets the fields of the row that describe its request.
func (r *Reader) readRequest(i int) error {
	row := &r.row
	row.Method = strings.ToUpper(logfield.Value(r.cell(methodRole, i)))
	row.Referrer = logfield.Value(r.cell(referrerRole, i))
	row.ClientIP, _, _ = strings.Cut(logfield.Value(r.cell(clientIPRole, i)), ",")
	row.Redirect = logfield.Value(r.cell(redirectRole, i))
	row.ContentType = logfield.Value(r.cell(contentTypeRole, i))
	if r.vectors[clientKindRole] != nil {
		r.readAuditedClient(i)
	} else {
		r.readClient(i)
	}
	if r.requests.isLog {
		return r.readLogURL(i)
	}
	return nil
}

func (r *Reader) readClient(i int) {
	agent := r.cell(userAgentRole, i)
	if r.requests.isW3C {
		agent = logfield.W3CUserAgent(agent)
	}
	r.row.UserAgent = logfield.Value(agent)
	// A server that logs the header leaves it empty only when none was sent. In other tables it may just be unknown.
	r.row.HasClient = agent != "" || r.requests.isLog && !r.requests.isLines && r.vectors[userAgentRole] != nil
}

// readAuditedClient reads the client from our own urls table, which states its kind. Only the rows that came from a
// server's log have an address there.
func (r *Reader) readAuditedClient(i int) {
	row := &r.row
	kind := r.cell(clientKindRole, i)
	row.HasClient, row.UserAgent = kind != "", ""
	if row.HasClient && kind != unnamedClient && r.vectors[userAgentRole] != nil {
		row.UserAgent = r.vectors[userAgentRole].text(i)
	}
	row.FromServer = r.requests.isLog || row.ClientIP != ""
}

// readLogURL puts the row's URL together. With no host, a line is lost, and a row of a table has a bad URL.
func (r *Reader) readLogURL(i int) error {
	row := &r.row
	target := logfield.Target{
		Scheme: r.cell(schemeRole, i), Host: r.cell(hostRole, i), Port: r.cell(portRole, i),
		Path: row.URL, Query: r.cell(queryRole, i),
	}
	if method, path, ok := logfield.SplitLine(target.Path); ok {
		row.Method, target.Path = strings.ToUpper(method), path
	}
	if r.vectors[tlsRole] != nil && r.cell(tlsRole, i) == "" && r.requests.defaults.Scheme == "" {
		target.Scheme = "http"
	}
	if r.requests.isCloudFront {
		target.Path, target.Query = logfield.CloudFrontURL(target.Path), logfield.CloudFrontURL(target.Query)
		row.Referrer = logfield.CloudFrontURL(row.Referrer)
	}
	var hasHost bool
	row.URL, hasHost = r.requests.defaults.URL(target)
	if !hasHost && r.requests.isLines {
		return r.Text().fault(problem.BadRow, true, "the request names no host; give one with --origin")
	}
	row.FromServer = true
	isMalformed := r.Text() != nil && r.Text().malformed
	row.NoRequest = !logfield.NamesResource(target.Path) && !isMalformed
	return nil
}
