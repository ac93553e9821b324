package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/index"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/store"
)

// commonCrawl stands in for the warcinfo of an archive that has Common Crawl's kind of name, since the record is
// not among the ranges.
var commonCrawl = &ingest.ArchiveInfo{IsPartOf: "CC-MAIN"}

// readRecords reads the records of an archive that an index led to.
func (s *scanner) readRecords(ctx context.Context) error {
	defer s.job.Advance(s.input.Cost())
	archive, err := index.OpenRecords(ctx, s.job.Client, s.input)
	if err != nil {
		return s.inputFailed(err)
	}
	defer archive.Close() //nolint:errcheck // only read
	s.counts.Size = archive.Size()
	s.robotsSubset = true // Each record is a robots.txt or a hop on the way to one.
	for _, listed := range s.input.Records {
		if err := cmp.Or(s.readRecord(archive, &listed), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// readRecord emits the capture that an index lists, and any damage that comes before it.
func (s *scanner) readRecord(archive store.Object, listed *plan.Record) error {
	opts := ingest.Options{Name: s.input.Name, Keep: s.keep, MaxWindow: s.limits.MaxWindow, Reserve: s.limits.Reserve}
	reader := index.NewRecordReader(archive, listed.Range, opts)
	defer reader.Close() //nolint:errcheck // only read
	s.counts.Records++
	for {
		capture, err := reader.Next()
		damage, isDamage := errors.AsType[*ingest.Damage](err)
		switch {
		case err == nil && capture.Type != ingest.Request && capture.Type != ingest.Listed:
			if mismatch := index.Mismatch(listed, capture); mismatch != "" {
				return s.emitMissing(listed, problem.Junk, mismatch)
			}
			if capture.Info == nil && strings.Contains(s.input.Name, commonCrawl.IsPartOf) {
				capture.Info = commonCrawl
			}
			offset := capture.Offset
			if err := s.emitCapture(capture, s.senderOf(capture)); err != nil {
				return err
			}
			return s.checkRecordEnd(reader, offset)
		case isDamage && damage.Lost:
			return s.emitMissing(listed, damage.Code, damage.Detail)
		case isDamage:
			if err := s.emitDamage(damage); err != nil {
				return err
			}
		case err == nil, index.IsNoRecord(err):
			return s.emitMissing(listed, problem.Junk, "there is no response")
		default:
			return s.inputFailed(err)
		}
	}
}

// checkRecordEnd reports the record at an offset as lost if the listed length has cut it short. The reader tells so
// after the capture. It sees a few bytes of the next record too, and what it says of those does not count.
func (s *scanner) checkRecordEnd(reader *ingest.Reader, offset int64) error {
	_, err := reader.Next()
	damage, isDamage := errors.AsType[*ingest.Damage](err)
	if !isDamage || damage.Offset != offset || !damage.Lost {
		return nil
	}
	damage.Detail += "; the index may give too short a length"
	return s.emitDamage(damage)
}

// emitMissing reports a listed record as lost, so that an older copy does not quietly take its place.
func (s *scanner) emitMissing(listed *plan.Record, code, cause string) error {
	return s.emitDamage(&ingest.Damage{
		File: s.input.Name, Offset: listed.Offset, Code: code, Lost: true,
		Detail: fmt.Sprintf("the index places %.200q here, but %s; it may be the index of another archive",
			listed.URL, cause),
		Suspect: &ingest.Capture{
			Type: ingest.Response, URL: listed.URL, Time: listed.Time,
			File: s.input.Name, Offset: listed.Offset, Length: -1,
		},
	})
}
