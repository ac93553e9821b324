package scan

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/index"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/report"
)

// commonCrawl stands in for the warcinfo of an archive that has Common Crawl's kind of name, since the record is
// not among the ranges.
var commonCrawl = &ingest.ArchiveInfo{IsPartOf: "CC-MAIN"}

// readRanges reads the records of an archive that an index led to.
func (s *scanner) readRanges(ctx context.Context) error {
	defer s.job.Advance(s.input.Cost())
	archive, err := index.OpenRecords(ctx, s.job.Client, s.input)
	if err != nil {
		return s.inputFailed(err)
	}
	defer archive.Close() //nolint:errcheck // only read
	s.counts.Size = archive.Size()
	s.robotsSubset = true // Each record is a robots.txt or a hop on the way to one.
	for _, place := range s.input.Records {
		if err := cmp.Or(s.readRange(archive, place), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// readRange emits the capture at a place, and any damage that comes before it.
func (s *scanner) readRange(archive store.Object, place store.Range) error {
	opts := ingest.Options{Name: s.input.Name, Keep: s.keep, MaxWindow: s.limits.MaxWindow, Reserve: s.limits.Reserve}
	reader := index.NewRecordReader(archive, place, opts)
	defer reader.Close() //nolint:errcheck // only read
	s.counts.Records++
	for {
		capture, err := reader.Next()
		damage, isDamage := errors.AsType[*ingest.Damage](err)
		switch {
		case err == nil && capture.Type != ingest.Request && capture.Type != ingest.Listed:
			if capture.Info == nil && strings.Contains(s.input.Name, commonCrawl.IsPartOf) {
				capture.Info = commonCrawl
			}
			return s.emitCapture(capture)
		case isDamage:
			if err := s.emitDamage(damage); err != nil || damage.Lost {
				return err
			}
		case err == nil, index.IsNoRecord(err):
			row := report.Problem{
				File: s.input.Name, Offset: record.Known(place.Offset), Code: problem.Junk, Lost: true,
				Detail: "the index places a response here, and there is none; it may be the index of another archive",
			}
			return s.emitProblem(record.Problem{Row: row})
		default:
			return s.inputFailed(err)
		}
	}
}
