package explain

import (
	"fmt"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/render"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// A Client says who made a capture or a fetch.
type Client struct {
	UserAgent  Text `json:"user_agent"`
	Crawler    Text `json:"crawler"`
	ClientKind Text `json:"client_kind"`
	ClientIP   Text `json:"client_ip"`

	client analyze.Client
}

func clientOf(r *report.Request, ip string) Client {
	return Client{Text(r.UserAgent), Text(r.Crawler), Text(r.ClientKind), Text(ip), r.Client()}
}

func (c Client) name() string { return render.ClientName(c.client) }

// addClient says who made the capture, and what may excuse it.
func (x *explainer) addClient(c *Capture, row *report.URL) {
	c.Client, c.Method, c.Referrer = clientOf(&row.Request, row.ClientIP), Text(row.Method), Text(row.Referrer)
	c.InputKind, c.AddressCheck, c.Finding = Text(row.InputKind), Text(row.AddressCheck), Text(row.Finding)
	if x.Hypothetical && c.Verdict == analyze.Disallowed.String() {
		c.Finding = Text(analyze.FindingWhatIf)
	} else if x.Hypothetical {
		c.Finding = ""
	}
	c.WhatIf = x.Hypothetical || c.is(analyze.FindingWhatIf)
	if x.Hypothetical || c.Finding == "" {
		return
	}
	c.CrawlerDialect, c.CrawlerVerdict = Text(row.CrawlerDialect), Text(row.CrawlerVerdict)
	c.RedirectedFrom = x.redirectTo(row)
}

// redirectTo returns the URL of the client's last capture of the origin that redirected to this one, or "".
func (x *explainer) redirectTo(target *report.URL) (from Text) {
	u, _ := weburl.Parse(target.URL)
	toTarget := report.Equal{Column: "fetch_redirect", Value: u.String()}
	for row := range rowsOf(x.tables, report.URLs, x.origin, toTarget) {
		if row.FetchTime.Unix() <= target.FetchTime.Unix() && row.Client() == target.Client() && row.URL != target.URL {
			from = Text(row.URL)
		}
	}
	return from
}

func (c *Capture) is(finding analyze.Finding) bool { return c.Finding == Text(finding) }

// findingWords says what a disallowed capture shows about its client. Only a breach is put as an accusation.
func (c *Capture) findingWords() string {
	if c.Finding == "" || c.RecordType == "" {
		return ""
	}
	finding := render.DescribeFinding(analyze.Finding(c.Finding))
	words := fmt.Sprintf(" The finding is %s: %s.", c.Finding, finding.Meaning)
	if c.Crawler != "" && !strings.EqualFold(string(c.Crawler), c.Agent) {
		words += fmt.Sprintf(" The request was made by %s, and not by %s.", c.name(), c.Agent)
	}
	switch c.CrawlerVerdict {
	case Text(analyze.Allowed.String()):
		words += fmt.Sprintf(" The crawler's own software (%s) allowed this request.", c.CrawlerDialect)
	case Text(analyze.Disallowed.String()):
		words += fmt.Sprintf(" The crawler's own parser (%s) disallows it too.", c.CrawlerDialect)
	}
	if !c.is(analyze.FindingBreach) {
		words += " This accuses nobody. To settle it, " + finding.Step + "."
	}
	if c.RedirectedFrom != "" {
		words += fmt.Sprintf(" A redirect from %s led to this URL, and some crawlers follow redirects "+
			"without checking robots.txt.", c.RedirectedFrom)
	}
	return words
}
