package records

import "slices"

// PairWindow is how many web records apart a request and its answer may lie, for the
// request to tell who made the capture.
const PairWindow = 16

// Pairable is a *Record, or a type that embeds one.
type Pairable interface{ record() *Record }

func (r *Record) record() *Record { return r }

// A Pairer pairs requests with their answers. A record's partner is the one that WARC-Concurrent-To ties it
// to, or else its neighbour, if that has the same target and is tied to no other.
//
// Either may come first, so each record waits until all that it could be paired with have been added.
type Pairer[T Pairable] struct {
	// Settled, if set, is given each record in the file's order, with its partner or the zero T.
	Settled func(record, partner T) error

	waiting  []*pairing[T]
	previous *Record // the last that was settled
}

type pairing[T Pairable] struct {
	*Record
	value, partner T
	isPaired       bool
}

// Add takes the file's next web record. A request must have been read.
func (p *Pairer[T]) Add(value T) error {
	added := &pairing[T]{Record: value.record(), value: value}
	for _, earlier := range p.waiting {
		if canPair(earlier, added) && (earlier.names(&added.Header) || added.names(&earlier.Header)) {
			pair(earlier, added)
			earlier.IsLinked, added.IsLinked = true, true
			earlier.addRequest(added.Record)
			added.addRequest(earlier.Record)
		}
	}
	p.waiting = append(p.waiting, added)
	if len(p.waiting) <= PairWindow {
		return nil
	}
	return p.settleFirst()
}

// Flush settles the records that still wait.
func (p *Pairer[T]) Flush() (err error) {
	for len(p.waiting) > 0 && err == nil {
		err = p.settleFirst()
	}
	return err
}

func (p *Pairer[T]) settleFirst() error {
	first := p.waiting[0]
	p.waiting = slices.Delete(p.waiting, 0, 1)
	if !first.IsLinked && p.previous != nil && p.previous.target == first.target {
		first.addRequest(p.previous)
	}
	if !first.IsLinked && len(p.waiting) > 0 && p.waiting[0].target == first.target {
		next := p.waiting[0]
		first.addRequest(next.Record)
		if canPair(first, next) {
			pair(first, next)
		}
	}
	p.previous = first.Record
	if p.Settled == nil {
		return nil
	}
	return p.Settled(first.value, first.partner)
}

func canPair[T Pairable](a, b *pairing[T]) bool {
	return !a.isPaired && !b.isPaired && (a.IsRequest() && b.IsAnswer() || a.IsAnswer() && b.IsRequest())
}

func pair[T Pairable](a, b *pairing[T]) {
	a.partner, b.partner = b.value, a.value
	a.isPaired, b.isPaired = true, true
}

func (r *Record) addRequest(request *Record) {
	if r.IsAnswer() && request.IsRequest() && request.Content.Err == nil {
		r.Requests = append(r.Requests, request.Content)
	}
}
