package analyze

import (
	"net/http"
	"slices"
)

// neverSent lists the statuses that Heritrix logs for a URL that it did not request.
// The codes are those of its FetchStatusCodes.
var neverSent = []int{
	-1, -6, -7, // the host was not found, or the URL cannot be fetched
	-50, -60, -61, -62, -63, // it was waiting for, or lacked, something that had to come first
	-4000, -4001, -4002, -5000, -5001, -5002, -5003, -5004, -6000, // the crawl's settings or operator ruled it out
	-9998, // robots.txt ruled it out
}

func wasNeverSent(status int) bool { return status < 0 && slices.Contains(neverSent, status) }

// The statuses that nginx logs for a connection that was closed without an answer.
const (
	statusClosedByServer = 444
	statusClosedByClient = 499
)

// isRefusal reports whether a logged status shows that the client was given no robots.txt, and so was free.
func isRefusal(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, statusClosedByServer, statusClosedByClient:
		return false
	}
	return status/100 == 4
}

// beginsOrEndsRefusal reports whether a logged request for robots.txt changes what its client goes by.
func (f *Fetch) beginsOrEndsRefusal() bool {
	return isRefusal(f.Status) || f.Status/100 == 2 || f.Status/100 == 3
}

// judgeByRefusal judges a capture whose client was last refused robots.txt, within max-age.
// A log holds no rules, so in every other case those must come from the timeline's other fetches.
func (t *Timeline) judgeByRefusal(c *Capture, when moment, agent, path string) (_ Judgement, ok bool) {
	if t.logged == nil || !when.isOwn {
		return Judgement{}, false
	}
	s := t.logged.own(c.Client, c.Address)
	end := s.countBefore(c, when)
	if !t.hasCopyInForce(s, end, when) || !isRefusal(s.entries[end-1].fetch.Status) {
		return Judgement{}, false
	}
	j := s.ask(end-1, s.agent(agent), path)
	j.nextDoubt = t.nextDoubt(s, end, when)
	return j, true
}
