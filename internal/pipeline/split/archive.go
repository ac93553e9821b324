package split

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/corpus"
)

var errDamagedAndJoined = errors.New("it is damaged, and its records are compressed together, so they cannot be " +
	"told from what was lost; replace it, or decompress what is left and filter that")

// recordFates tells where each record of an archive goes, by its number. It has 0 for one that is not yet decided.
type recordFates []corpus.Destination

func (f recordFates) of(number int64) corpus.Destination {
	if number < int64(len(f)) {
		return f[number]
	}
	return 0
}

func (f *recordFates) set(number int64, to corpus.Destination) {
	for int64(len(*f)) <= number {
		*f = append(*f, 0)
	}
	(*f)[number] = to
}

// splitArchive sends each capture where its decision says, with its request and the records that describe it. A
// request may come before its capture, so the decisions are read once beforehand.
func (s *splitter) splitArchive(ctx context.Context, source store.Object) error {
	fates, err := s.readFates(ctx)
	if err != nil {
		return err
	}
	layout, layoutErr := s.open(ctx, s.given.Layout)
	decisions, decisionsErr := s.open(ctx, s.given.Decisions)
	if err := cmp.Or(layoutErr, decisionsErr); err != nil {
		return err
	}
	a := &archiveSplit{splitter: s, fates: fates, decisions: decisions}
	if layout.More() && layout.Record().Order == record.OrderOfSharedMembers {
		a.decodes = !s.given.Lost[s.table.Input] // After a loss, uncompressed bytes can no longer be counted.
		layout.Advance()
	}
	s.outputs.startDecisions(tablefile.TextIDs)
	if s.outputs.copiesRows() {
		kept := cmp.Or(s.outputs.writer(keptFolder), io.Discard)
		removed := cmp.Or(s.outputs.writer(removedFolder), io.Discard)
		if a.copier, err = corpus.NewArchiveSplitter(ctx, source, kept, removed, a.decodes, s.limits); err != nil {
			return err
		}
	}
	for ; layout.More(); layout.Advance() {
		if err := a.add(layout.Record().Order, layout.Record().Value); err != nil {
			return err
		}
	}
	if a.unplacedCount > max(1, a.placedCount) {
		return errDamagedAndJoined
	}
	if a.copier == nil || layout.Err() != nil {
		return layout.Err()
	}
	return a.copier.Close()
}

func (s *splitter) readFates(ctx context.Context) (fates recordFates, err error) {
	decisions, err := s.open(ctx, s.given.Decisions)
	if err != nil {
		return nil, err
	}
	var d record.Decision
	for ; decisions.More(); decisions.Advance() {
		d.Decode(decisions.Record().Value)
		// A request with no response anywhere has two decisions, and that of its capture counts.
		if number := int64(decisions.Record().Order); d.IsOfCapture || fates.of(number) == 0 {
			fates.set(number, destinationOf(&d))
		}
	}
	return fates, decisions.Err()
}

func destinationOf(d *record.Decision) corpus.Destination {
	if d.Remove {
		return corpus.ToRemoved
	}
	return corpus.ToKept
}

// An archiveSplit is the pass over an archive's layout.
type archiveSplit struct {
	*splitter
	fates     recordFates
	decisions *work.StreamReader
	copier    *corpus.ArchiveSplitter // is nil if only the decisions are wanted
	decodes   bool
	// unplacedCount is of the records that were judged, but cannot be told from the damaged bytes around them.
	placedCount, unplacedCount int

	placed   record.Placed
	decision record.Decision
}

// add takes the next record of the layout.
func (a *archiveSplit) add(order uint64, value []byte) error {
	number, isPlaced := record.SplitLayoutOrder(order)
	if !isPlaced {
		a.fates.set(number, cmp.Or(a.fates.of(new(record.NewDecoder(value)).Int()), a.fates.of(number)))
		return nil
	}
	p := &a.placed
	p.Decode(value)
	if !a.decodes && p.Offset < 0 { // It is copied with those bytes, and is no row.
		if a.fates.of(number) != 0 {
			a.unplacedCount++
		}
		a.fates.set(number, corpus.ToRemoved)
		return nil
	}
	a.placedCount++
	to := a.destination(number)
	a.fates.set(number, to)
	if err := a.addCapture(number, to); err != nil || a.copier == nil {
		return err
	}
	if a.decodes {
		return a.copier.Add(p.Start, p.End, to)
	}
	return a.copier.Add(p.Offset, p.Offset+p.Length, to)
}

func (a *archiveSplit) destination(number int64) corpus.Destination {
	switch p := &a.placed; p.Role {
	case record.RoleInfo:
		return corpus.ToBoth
	case record.RoleOther:
		if to := cmp.Or(a.fates.of(number), a.fates.of(p.Owner)); to != 0 {
			return to
		}
		if !a.given.Lost[a.table.Input] { // Otherwise it may describe a capture that was lost.
			return corpus.ToKept
		}
	case record.RoleCapture:
		return cmp.Or(a.fates.of(number), corpus.ToRemoved) // One with no decision was lost, and so not judged.
	}
	return corpus.ToRemoved
}

// addCapture makes a row of the current record, if it is a capture. One that goes only for its damage is no row, so
// that the decisions count the kept file's captures, and the removed ones that were judged to go.
func (a *archiveSplit) addCapture(number int64, to corpus.Destination) error {
	for ; a.decisions.More() && a.decisions.Record().Order <= uint64(number); a.decisions.Advance() {
		a.decision.Decode(a.decisions.Record().Value)
		if a.decision.IsOfCapture && a.decisions.Record().Order == uint64(number) && destinationOf(&a.decision) == to {
			if _, err := a.addRow(&a.decision, a.placed.URL, tablefile.ID{Text: a.placed.ID}, 0); err != nil {
				return err
			}
		}
	}
	return nil
}
