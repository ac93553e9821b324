package scan

import (
	"context"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// This file is the import stage. A study can hold a hundred million sites, of which one shard of a corpus
// needs a few thousand. So the scan notes the hosts that have captures, and the parts of the study are
// read afterwards, for those hosts alone. Both are sorted by origin, so they are compared in one pass.

// importMemory is what an import task needs for a row group and its sorters.
const importMemory = 32 << 20

// maxHostsNoted bounds the hosts that a scanner remembers having noted. A host that is noted again does no harm.
const maxHostsNoted = 1 << 16

// noteHost adds the current origin's host, and its other form, to the Hosts stream.
func (s *scanner) noteHost() error {
	if s.hostsNoted[s.origin.Host] || s.origin.Host == "" {
		return nil
	}
	if s.hostsNoted == nil || len(s.hostsNoted) == maxHostsNoted {
		s.hostsNoted = map[string]bool{}
	}
	s.hostsNoted[string([]byte(s.origin.Host))] = true // The copy lets go of the URL.
	var key []byte
	return record.EachHostKey(s.origin, &key, func(key []byte) error { return s.sorters[Hosts].Add(key, 0, nil) })
}

// Import carries out the import tasks with those numbers, each of which reads one part of an earlier audit.
func Import(ctx context.Context, job *work.Job, numbers []int) error {
	scanned, err := loadScanResults(ctx, job)
	if err != nil {
		return err
	}
	return job.RunTasks(ctx, work.Import, numbers, importMemory,
		func(ctx context.Context, id work.Task, memory int64) (any, error) {
			return importPart(ctx, &task{job: job, id: id, memory: memory}, scanned.Sorted[Hosts])
		})
}

func importPart(ctx context.Context, t *task, hostFiles []spill.SortedFile) (*Result, error) {
	input := t.job.Plan.Imports[t.id.Number]
	hosts, err := OpenHostSet(ctx, t.job, hostFiles, hostsOf(t.job.Plan.Inputs[input].Earlier.Part), t.memory/8)
	if err != nil {
		return nil, err
	}
	defer hosts.Close()
	if !hosts.More() && hosts.Err() == nil {
		return passedOver(&t.job.Plan.Inputs[input], input), nil
	}
	file := t.job.NewSpillFile(ctx, t.id)
	defer file.Abort()

	s := newScanner(t, new(unit), file)
	s.wantedHosts = hosts
	if err := s.scanInput(ctx, input); err != nil {
		return nil, err
	}
	if err := hosts.Err(); err != nil {
		return nil, err
	}
	result, err := s.finish()
	if err != nil {
		return nil, err
	}
	result.Samples = []Sample{mergeSamples(result.Samples)}
	return result, file.Commit()
}

// passedOver is the result for a part that no capture needs, which is not even opened.
func passedOver(in *plan.Input, index int) *Result {
	return &Result{Inputs: []InputCounts{{Input: index, Size: in.Entry.Size, Records: in.Earlier.Part.Rows}}}
}

// hostsOf returns the keys of the hosts that a part may hold.
func hostsOf(part report.File) spill.Range {
	first, _ := weburl.Parse(part.FirstOrigin)
	last, _ := weburl.Parse(part.LastOrigin)
	return spill.Range{From: first.AppendHostKey(nil), To: append(last.AppendHostKey(nil), 0)}
}

// A HostSet tells whether the host of an origin has captures, in either of its forms.
// It must be asked about origins in their sorted order.
type HostSet struct {
	*work.StreamReader
	key []byte
}

// OpenHostSet opens a range of the Hosts stream.
func OpenHostSet(
	ctx context.Context, job *work.Job, sorted []spill.SortedFile, keys spill.Range, memory int64,
) (*HostSet, error) {
	hosts, err := job.OpenStream(ctx, sorted, keys, memory)
	if err != nil {
		return nil, err
	}
	return &HostSet{StreamReader: hosts}, nil
}

// Has reports whether the origin's host is in the set.
func (h *HostSet) Has(origin weburl.Origin) bool {
	h.key = origin.AppendHostKey(h.key[:0])
	return h.SkipTo(h.key)
}
