package evaluate

import (
	"cmp"
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
)

// A sender holds what follows from who made a capture, so that it is found once for many.
type sender struct {
	client    analyze.Client // as the tables spell it
	countedAs analyze.Client // the client, or what stands for it in the totals
	// agent is its place in the agentList of that origin, where agents are not given.
	agent, origin int
	record.Sender

	parser *sendersParser // nil until it is needed
}

type sendersParser struct {
	crawlers.Parser
	isKnown bool
	day     int64 // for which it was found
}

// senders are those of one task's captures.
type senders struct {
	resolved *resolve.Result
	numbered []*sender
	last     *sender // of the captures with no SenderNumber, which mostly come from the sender of the one before
}

func (s *senders) of(r *record.Request) *sender {
	n := r.SenderNumber
	if n == 0 {
		if s.last == nil || s.last.Sender != r.Sender {
			s.last = s.describe(r.Sender)
		}
		return s.last
	}
	if n >= len(s.numbered) {
		s.numbered = append(s.numbered, make([]*sender, n+1-len(s.numbered))...)
	}
	if s.numbered[n] == nil {
		s.numbered[n] = s.describe(record.DecodeSender(s.resolved.Senders[n]))
	}
	return s.numbered[n]
}

func (s *senders) describe(from record.Sender) *sender {
	client := cmp.Or(spelling(s.resolved, from.Client), s.resolved.NamedClient)
	return &sender{Sender: from, client: client, countedAs: s.resolved.CountedAs(client)}
}

// spelling gives each crawler one spelling in all tables.
func spelling(resolved *resolve.Result, client analyze.Client) analyze.Client {
	if crawler := resolved.Crawlers[strings.ToLower(client.Crawler())]; crawler != nil {
		return analyze.Client(crawler.Token)
	}
	return client
}
