package analyze

import (
	"maps"
	"time"
)

// A pace remembers when each client last began a capture of one origin. Each waits only for its own requests.
type pace struct {
	client visitor // of the last capture
	last   visit
	lastOf map[visitor]visit // of the other clients
	// pruneAt is the size of lastOf at which the visits that can no longer matter are dropped.
	pruneAt int
}

// A visitor is a client, which in a server's log is a name at one address.
type visitor struct {
	name    Client
	address string
}

// A visit is when a client began a capture.
type visit struct {
	start     time.Time
	precision time.Duration
	delay     time.Duration // that the site asked of it then
}

// cameTooSoon notes a capture that has a time, and reports whether it breached the crawl delay.
func (p *pace) cameTooSoon(c *Capture, j *Judgement) bool {
	current := visit{start: c.Time.Add(-c.StartedBefore), precision: c.TimePrecision}
	if j.RulesInForce() != nil {
		current.delay, _ = j.group.CrawlDelay()
	}
	// A log has too many clients to remember those of which nothing is asked. And an impostor's
	// haste is not the crawler's.
	if c.Input == InputServerLog && (current.delay == 0 || c.Address.Check == AddressOutsideRange) {
		return false
	}
	p.turnTo(visitor{c.Client, c.Address.key()}, c.Time)
	previous := p.last
	if !current.start.Before(previous.start) { // A log lists a slow request after quick ones that began later.
		p.last = current
	}
	if current.delay == 0 || previous.start.IsZero() {
		return false
	}
	// This is the longest that the crawler can have waited, given how coarse the clock was.
	waited := current.start.Sub(previous.start).Abs() + max(current.precision, previous.precision)
	return waited < current.delay
}

// turnTo makes last that of the client.
func (p *pace) turnTo(client visitor, now time.Time) {
	if client == p.client {
		return
	}
	if !p.last.start.IsZero() {
		p.prune(now)
		p.lastOf[visitor{p.client.name.key(), p.client.address}] = p.last
	}
	p.client, p.last = client, p.lastOf[visitor{client.name.key(), client.address}]
}

func (p *pace) prune(now time.Time) {
	const leastPruned, longestRequest = 1 << 14, time.Hour
	if p.lastOf == nil {
		p.lastOf = map[visitor]visit{}
	}
	if len(p.lastOf) >= max(p.pruneAt, leastPruned) {
		maps.DeleteFunc(p.lastOf, func(_ visitor, v visit) bool { return now.Sub(v.start)-longestRequest > v.delay })
		p.pruneAt = 2 * len(p.lastOf)
	}
}
