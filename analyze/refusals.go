package analyze

import (
	"sort"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// loggedRequests are an origin's logged requests for robots.txt that begin or end a refusal. Anyone can send any name,
// so in a server's log a client is a name at one address, and goes by its own requests alone.
type loggedRequests struct {
	all       views
	fetchesAt map[string][]*Fetch  // by the key of their address
	viewsAt   map[string]*views    // made on demand
	refusals  map[Client][]refusal // by the client's key, in order of time
}

// A refusal is a logged request that was not given robots.txt.
type refusal struct {
	*Fetch
	// lastElsewhere is the latest earlier refusal of the same name at another address, or nil.
	lastElsewhere *Fetch
}

// newLoggedRequests takes fetches in order of time.
func newLoggedRequests(fetches []*Fetch, dialect robots.Dialect) *loggedRequests {
	l := &loggedRequests{
		all: newViews(fetches, dialect), fetchesAt: map[string][]*Fetch{}, viewsAt: map[string]*views{},
		refusals: map[Client][]refusal{},
	}
	for _, f := range fetches {
		l.fetchesAt[f.Address.key()] = append(l.fetchesAt[f.Address.key()], f)
		if isRefusal(f.Status) {
			earlier := l.refusals[f.Client.key()]
			l.refusals[f.Client.key()] = append(earlier, refusal{f, lastRefusalNotAt(earlier, f.Address)})
		}
	}
	return l
}

// lastRefusalNotAt returns the last of the refusals that was at another address, or nil.
// An address that is not shown may be any other.
func lastRefusalNotAt(list []refusal, address Address) *Fetch {
	if len(list) == 0 {
		return nil
	}
	last := list[len(list)-1]
	if last.Address.key() != address.key() || address.IP == "" {
		return last.Fetch
	}
	return last.lastElsewhere
}

// noRequests is the sequence of a client that made none. Nothing is ever stored in it.
var noRequests = new(sequence)

// own returns the requests that the client made, or may have made.
func (l *loggedRequests) own(client Client, address Address) *sequence {
	if address.Check == "" {
		return l.all.own(client)
	}
	key := address.key()
	fetches := l.fetchesAt[key]
	if fetches == nil {
		return noRequests
	}
	if l.viewsAt[key] == nil {
		l.viewsAt[key] = new(newViews(fetches, l.all.all.dialect))
	}
	return l.viewsAt[key].own(client)
}

// WasRefusedElsewhere reports whether a server's log shows that the capture's name was refused robots.txt at another
// address, within max-age before it. A crawler that shares one copy among its machines would then have been free.
// A proxy's address stands for all the clients behind it, so a refusal there counts too.
func (t *Timeline) WasRefusedElsewhere(c *Capture, isProxy func(ip string) bool) bool {
	if t.logged == nil || len(t.logged.refusals) == 0 || c.Address.Check == "" || c.Time.IsZero() {
		return false
	}
	second, address := c.Time.Unix(), c.Address
	if isProxy(address.IP) {
		address.IP = ""
	}
	for _, client := range [...]Client{c.Client.key(), ""} { // An unknown client may be anyone.
		list := t.logged.refusals[client]
		end := sort.Search(len(list), func(i int) bool { return list[i].Time.Unix() > second })
		if f := lastRefusalNotAt(list[:end], address); f != nil && second-f.Time.Unix() <= t.maxAge {
			return true
		}
	}
	return false
}
