package scan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"net/http"
	"slices"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// bodiesShare is the fraction, one in so many, of a worker's memory that an earlier part's bodies may take.
const bodiesShare = 16

// importEarlierPart emits what a part of an earlier audit's robots or signals table holds.
func (s *scanner) importEarlierPart(ctx context.Context) error {
	folder, err := s.input.Earlier.Open(ctx, s.job.Client)
	if err != nil {
		return inputError{err}
	}
	if s.input.Earlier.Table == report.Signals.Name() {
		return s.importSignals(folder)
	}
	return s.importFetches(folder)
}

// rowsOfPart yields the rows of the input's part. An import task passes over those of hosts with no captures.
func rowsOfPart[Row any](s *scanner, folder *report.Folder, table report.Table[Row]) iter.Seq2[*Row, error] {
	if s.wantedHosts == nil {
		return table.ReadPart(folder, s.input.Earlier.Part)
	}
	return table.SelectPart(folder, s.input.Earlier.Part, "origin", func(origin string) bool {
		u, _ := weburl.Parse(origin)
		return s.wantedHosts.Has(u.Origin)
	})
}

// A heldFetch is an earlier audit's fetch that waits for its body.
type heldFetch struct {
	origin     weburl.Origin
	bodySHA256 string
	record     spill.Blob
}

// importFetches reads the fetches first, since they tell which bodies are needed.
func (s *scanner) importFetches(folder *report.Folder) error {
	blobs := spill.NewBlobStore(s.job.Limits(s.job.Memory / bodiesShare / int64(s.job.Workers)))
	defer blobs.Close()
	var held []heldFetch
	needed := map[string]bool{}
	for row, err := range rowsOfPart(s, folder, report.Robots) {
		if err != nil {
			return inputError{err}
		}
		site, ok := weburl.Parse(row.Origin)
		if !ok {
			return s.inputFailed(fmt.Errorf("the row for %q is damaged", row.Origin))
		}
		s.value = new(record.ImportedFetch(row)).Append(s.value[:0])
		blob, err := blobs.Put(s.value)
		if err != nil {
			return err
		}
		held = append(held, heldFetch{site.Origin, row.BodySHA256, blob})
		needed[row.BodySHA256] = true
	}
	s.counts.Records = s.input.Earlier.Part.Rows
	delete(needed, "")
	bodies, err := s.loadBodies(folder, needed, blobs)
	for i := 0; err == nil && i < len(held); i++ {
		err = s.emitHeld(&held[i], bodies, blobs)
	}
	return err
}

func (s *scanner) emitHeld(held *heldFetch, bodies map[string]spill.Blob, blobs *spill.BlobStore) error {
	value, err := blobs.Get(held.record)
	if err != nil {
		return err
	}
	fetch := record.DecodeFetch(value)
	if fetch.HasBody {
		body, found := bodies[held.bodySHA256]
		if !found {
			return s.inputFailed(fmt.Errorf("the body of the row for %q is missing from the bodies table", held.origin))
		}
		if fetch.Body, err = blobs.Get(body); err != nil {
			return err
		}
	}
	if fetch.HasBody && fetch.Kind != "" {
		fetch.SetCopy(fetch.Body) // An earlier release kept any copy as it was.
	}
	if !fetch.AnyScheme || held.origin.Scheme == "https" { // A bare host's copy may have two rows.
		s.countDamage(&fetch)
	}
	if err := s.bodies.Share(held.bodySHA256, &fetch); err != nil {
		return err
	}
	return cmp.Or(s.addSupplied(held.origin, &fetch), s.importHops(fetch.Hops))
}

// importHops makes the hops of an earlier fetch exempt, in case they are among the captures.
func (s *scanner) importHops(hops []report.Hop) error {
	for _, hop := range hops {
		if u, ok := weburl.Parse(hop.URL); ok && !u.IsRobots() {
			s.setOrigin(u.Origin)
			exempt := record.Hop{URL: hop.URL, Time: hop.FetchTime}
			if err := s.add(Captures, exempt.Order(), exempt.Append(s.value[:0])); err != nil {
				return err
			}
		}
	}
	return nil
}

// loadBodies stores the needed bodies of the part, and indexes them by a digest that it computes
// afresh, so that a damaged body counts as missing.
func (s *scanner) loadBodies(
	folder *report.Folder, needed map[string]bool, blobs *spill.BlobStore,
) (map[string]spill.Blob, error) {
	bodies, part := map[string]spill.Blob{}, s.input.Earlier.Bodies
	if part == nil || len(needed) == 0 {
		return bodies, nil
	}
	rows := report.Bodies.ReadPart(folder, *part)
	if s.wantedHosts != nil {
		rows = report.Bodies.SelectPart(folder, *part, "body_sha256",
			func(digest string) bool { return needed[digest] })
	}
	for row, err := range rows {
		if err != nil {
			return nil, inputError{err}
		}
		digest := sha256.Sum256(row.Body)
		if bodies[hex.EncodeToString(digest[:])], err = blobs.Put(row.Body); err != nil {
			return nil, err
		}
	}
	return bodies, nil
}

// importSignals turns rows of a signals table back into the captures they came from.
func (s *scanner) importSignals(folder *report.Folder) error {
	var page record.Page
	for row, err := range rowsOfPart(s, folder, report.Signals) {
		if err != nil {
			return inputError{err}
		}
		if row.URL != page.URL || !row.FetchTime.Equal(page.Time) {
			if err := s.importStatements(&page); err != nil {
				return err
			}
			page = record.Page{URL: row.URL, Time: row.FetchTime}
		}
		s.counts.Records++
		statement := signals.Statement{Source: row.Source, Agent: row.Agent, Key: row.Key, Value: row.Value}
		page.Statements = append(page.Statements, statement)
	}
	return s.importStatements(&page)
}

// importStatements emits the statements of one capture, and rebuilds a tdmrep.json from those that it made.
func (s *scanner) importStatements(page *record.Page) error {
	u, ok := weburl.Parse(page.URL)
	if !ok || u.IsRobots() { // a robots.txt's statements come with its body
		return nil
	}
	s.setOrigin(u.Origin)
	if u.Path == signals.TDMRepPath && slices.ContainsFunc(page.Statements, signals.IsFromTDMRep) {
		s.next.Ordinal++
		file := record.Capture{
			Identity: s.next, Type: ingest.Listed, URL: page.URL, Path: u.Path, Time: page.Time, Status: http.StatusOK,
		}
		body := signals.RestoreTDMRep(page.Statements)
		return s.addExchange(&record.Exchange{Capture: file, HasBody: true, Body: body})
	}
	if !s.joinsPages {
		return nil
	}
	return s.addPage(page, u.Path)
}
