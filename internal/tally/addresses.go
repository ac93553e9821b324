package tally

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// maxSenders is how many of the busiest Senders are kept.
const maxSenders = 10_000

// A Sender is an address from which one crawler made disallowed requests of one origin.
type Sender struct {
	Origin       string
	Client       analyze.Client
	Address      string
	Requests     int64
	Statuses     []StatusCount // of those requests, in order of status
	OutsideRange bool          `json:",omitzero"` // the address is not the crawler's
}

// A StatusCount is how many requests got one status, which is 0 if the log gives none.
type StatusCount struct {
	Status int
	N      int64
}

func (s *Sender) add(status int, n int64) {
	s.Requests += n
	at, found := slices.BinarySearchFunc(s.Statuses, status,
		func(c StatusCount, status int) int { return c.Status - status })
	if !found {
		s.Statuses = slices.Insert(s.Statuses, at, StatusCount{Status: status})
	}
	s.Statuses[at].N += n
}

// busiest sorts the senders, the busiest first, and returns as many as are kept.
func busiest(list []*Sender) []*Sender {
	slices.SortFunc(list, func(a, b *Sender) int {
		if a.Requests != b.Requests {
			return cmp.Compare(b.Requests, a.Requests)
		}
		return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Client, b.Client),
			cmp.Compare(a.Origin, b.Origin))
	})
	return list[:min(len(list), maxSenders)]
}

type senderKey struct {
	client  analyze.Client
	address string
}

// originSenders are those of the current origin. When there are too many, all but the busiest are forgotten, so
// the count of one that comes back is too low. That is the same in every run, since one task has the whole origin.
type originSenders map[senderKey]*Sender

func (o *originSenders) add(url *report.URL, client analyze.Client) {
	key := senderKey{client, url.ClientIP}
	sender := (*o)[key]
	if sender == nil {
		if *o == nil || len(*o) == 4*maxSenders {
			o.keepBusiest()
		}
		sender = &Sender{
			Client: key.client, Address: strings.Clone(key.address),
			OutsideRange: url.AddressCheck == string(analyze.AddressOutsideRange),
		}
		(*o)[senderKey{key.client, sender.Address}] = sender
	}
	sender.add(url.FetchStatus, 1)
}

func (o *originSenders) keepBusiest() {
	kept := originSenders{}
	for _, sender := range busiest(slices.Collect(maps.Values(*o))) {
		kept[senderKey{sender.Client, sender.Address}] = sender
	}
	*o = kept
}

// Senders holds the busiest of them, in no order.
type Senders []*Sender

func (s *Senders) add(more ...*Sender) {
	if *s = append(*s, more...); len(*s) > 2*maxSenders {
		*s = busiest(*s)
	}
}

// MarshalJSON writes only those that are kept.
func (s Senders) MarshalJSON() ([]byte, error) { return json.Marshal(busiest(s)) }

func (t *Audit) addOriginSenders(o *currentOrigin) {
	if len(o.senders) == 0 {
		return
	}
	senders := busiest(slices.Collect(maps.Values(o.senders)))
	for _, sender := range senders {
		sender.Origin, sender.Address = o.name, plaintext.ShortExcerpt(sender.Address)
	}
	t.Senders.add(senders...)
}

// SendersByClient returns the addresses of each crawler's disallowed requests to all origins, the busiest first.
func (t *Audit) SendersByClient() map[analyze.Client][]*Sender {
	joined := map[senderKey]*Sender{}
	for _, s := range busiest(t.Senders) {
		key := senderKey{s.Client, s.Address}
		if joined[key] == nil {
			joined[key] = &Sender{Client: s.Client, Address: s.Address, OutsideRange: s.OutsideRange}
		}
		for _, c := range s.Statuses {
			joined[key].add(c.Status, c.N)
		}
	}
	byClient := map[analyze.Client][]*Sender{}
	for _, s := range busiest(slices.Collect(maps.Values(joined))) {
		byClient[s.Client] = append(byClient[s.Client], s)
	}
	return byClient
}
