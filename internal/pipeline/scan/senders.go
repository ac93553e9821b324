package scan

import (
	"cmp"
	"hash/maphash"
	"strings"
	"sync"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/addresses"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
)

// A sender is what a scanner remembers of one User-Agent, so that each request costs one lookup.
type sender struct {
	*program
	number int // is 0 if the User-Agent has none
}

// A program is what follows from a User-Agent. Many have the same, such as those of browsers.
type program struct {
	client    analyze.Client
	kind      analyze.CrawlerKind
	addresses *addresses.Set // those given for the crawler, or nil
	isAudited bool           // --crawler does not leave it out
	counts    *Crawler       // set once a crawler's request has been counted
}

// unknownProgram is that of a capture whose request is not shown. It is never changed.
var unknownProgram = new(program)

const (
	// maxSenders bounds the User-Agents that a scanner remembers, and those that all of a plan's tasks number.
	maxSenders = 1 << 15
	// maxNumberedBytes is the longest User-Agent that gets a number.
	maxNumberedBytes = 256
)

// senders finds a User-Agent's sender by a hash alone, since comparing the text would miss the CPU's caches several
// times for each line of a log. The seed is random, so no input can be made to collide, and the chance that a new
// User-Agent has the hash of a remembered one is under 1 in 10^14.
type senders struct {
	byHash   map[uint64]sender
	programs map[program]*program
	numbers  *senderNumbers
}

var senderSeed = maphash.MakeSeed()

// senderHash is 0, which no sender has, for a capture whose request is not shown.
func senderHash(c *ingest.Capture) uint64 {
	if !c.HasRequest {
		return 0
	}
	return maphash.String(senderSeed, c.UserAgent)
}

func (s *scanner) senderOf(c *ingest.Capture) sender {
	if !c.HasRequest {
		return sender{program: unknownProgram}
	}
	all, hash := &s.senders, senderHash(c)
	if known, found := all.byHash[hash]; found {
		return known
	}
	if len(all.byHash)%maxSenders == 0 {
		all.byHash, all.programs = map[uint64]sender{}, map[program]*program{}
	}
	client, named := analyze.Unnamed, crawlers.Classify(c.UserAgent)
	if c.UserAgent != "" {
		client = cmp.Or(analyze.Client(strings.Clone(named.Token)), analyze.Browser)
	}
	p := program{
		client: client, kind: named.Kind,
		addresses: s.job.Addresses().RangeOf(client.Crawler()), isAudited: s.job.Plan.Audits(client),
	}
	if all.programs[p] == nil {
		all.programs[p] = &p
	}
	from := sender{program: all.programs[p]}
	if c.Type == ingest.Listed && len(c.UserAgent) <= maxNumberedBytes {
		from.number = all.numbers.of(hash, record.Sender{Client: client, UserAgent: c.UserAgent, CrawlerKind: p.kind})
	}
	all.byHash[hash] = from
	return from
}

// senderNumbers number the first senders that the units of one task meet, which include the frequent ones. Every
// evaluate task reads the list of all, so each scan task has only its share of the numbers.
type senderNumbers struct {
	mu         sync.Mutex
	last, most int
	byHash     map[uint64]int
	records    map[int][]byte
}

func newSenderNumbers(task, tasks int) *senderNumbers {
	share := maxSenders / max(tasks, 1)
	return &senderNumbers{
		last: task * share, most: (task + 1) * share, byHash: map[uint64]int{}, records: map[int][]byte{},
	}
}

// of returns the sender's number, or 0 if none is left for it.
func (n *senderNumbers) of(hash uint64, from record.Sender) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.byHash[hash] == 0 && n.last < n.most {
		n.last++
		n.byHash[hash], n.records[n.last] = n.last, from.Append(nil)
	}
	return n.byHash[hash]
}
