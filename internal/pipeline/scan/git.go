package scan

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/gitlog"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
)

// importHistory emits a fetch for each version of the files of a git repository.
func (s *scanner) importHistory(ctx context.Context) error {
	defer s.job.Advance(s.input.Cost())
	blobs, err := s.input.History.OpenBlobs(ctx)
	if err != nil {
		return s.inputFailed(err)
	}
	defer blobs.Close()
	var failure error // of writing, which is no fault of the input
	err = s.input.History.Versions(ctx, func(v gitlog.Version) error {
		file, isDoubtful, ok := s.copyOfVersion(v)
		if !ok {
			return nil
		}
		if !s.sites.Covers(file.Origin) {
			s.counts.Copies.MayBeUsable++
			return nil
		}
		var body []byte
		if v.Blob != "" {
			err := blobs.Read(v, func(content io.Reader) (err error) {
				body, err = readCopy(content)
				return err
			})
			if err != nil || isDoubtful && !plan.LooksLikeRobots(body) {
				return err
			}
		}
		s.counts.Records++
		s.next.Ordinal++
		fetch := fetchOfCopy(&file)
		setAnswer(&fetch, file.Status, body)
		s.countCopy(&fetch)
		failure = s.addSupplied(file.Origin, &fetch)
		return failure
	})
	if err != nil && failure == nil {
		return s.inputFailed(err)
	}
	return failure
}

// copyOfVersion reports false for a version that says nothing of a site.
//
// A site that deletes its own robots.txt has none from then on. A scraper that deletes its copy has only stopped
// looking, and that must not withdraw an opt-out.
func (s *scanner) copyOfVersion(v gitlog.Version) (file plan.Copy, isDoubtful, ok bool) {
	if len(s.input.Copies) > 0 {
		file = s.input.Copies[0]
	} else {
		named, ok := s.input.Naming.Parse(v.Path)
		if !ok || v.Blob == "" {
			return file, false, false
		}
		file, isDoubtful = plan.CopyOf(named), named.Doubtful
	}
	file.Name = fmt.Sprintf("%s@%.12s", path.Join(s.input.Name, v.Path), v.Commit)
	if file.Time.IsZero() { // A date in the path is that of the fetch, which the commit can only follow.
		file.Kind, file.Time, file.TimePrecision = analyze.FetchSupplied, v.Time, time.Second
	}
	if v.Blob == "" {
		file.Status = http.StatusNotFound
	}
	return file, isDoubtful, true
}
