package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/sitelist"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

const (
	// searchMemory is what a task needs for a row group of an index.
	searchMemory = 32 << 20
	// concurrentArchives is how many archives are asked at once, since each may be on a server.
	concurrentArchives = 8
)

// A pass says which rows of the indexes are wanted.
type pass struct {
	name  string // is that of the stage under which its results are saved
	wants func(weburl.URL) bool
	keys  *tablefile.SiteKeys // has the sites of those rows, or is nil for any site
}

// found is the result of one pass over one index.
type found struct {
	Records map[string][]plan.Record // by the path of their archive
	// Targets are the URLs that those records redirect to, apart from those that the first pass wants.
	Targets map[string]bool
	// Damage says why some of the index could not be read.
	Damage string
}

// Search carries out the tasks of the index stage with those numbers.
func Search(ctx context.Context, job *work.Job, numbers []int) error {
	listed, err := job.Sites(ctx)
	if err != nil {
		return err
	}
	first := pass{name: work.Index, wants: func(u weburl.URL) bool { return isListedRobots(listed, u) }}
	if list := job.Plan.SiteList(); list != nil {
		var sites []string
		err := list.ReadSites(ctx, job.Client, sitelist.Columns{}, func(rows *sitelist.Reader) error {
			return rows.Each(func(row sitelist.Row) error {
				sites = append(sites, row.Site)
				return nil
			})
		})
		if err != nil {
			return err
		}
		first.keys = tablefile.NewSiteKeys(sites)
	}
	return first.run(ctx, job, numbers)
}

func isListedRobots(listed *sitelist.Set, u weburl.URL) bool {
	return u.IsRobots() && listed.Covers(u.Origin)
}

// run searches the indexes with those numbers. Damage to one ends the run, or with --keep-going becomes a problem.
func (p pass) run(ctx context.Context, job *work.Job, numbers []int) error {
	listed, err := job.Sites(ctx)
	if err != nil {
		return err
	}
	searchOne := func(ctx context.Context, task work.Task, _ int64) (any, error) {
		s := &search{
			pass: p, job: job, listed: listed, index: job.Plan.Index(task.Number), unread: map[string][]plan.Record{},
			found: found{Records: map[string][]plan.Record{}, Targets: map[string]bool{}},
		}
		read := func(table *tablefile.SiteTable) error { return s.readRows(ctx, table) }
		if err := s.index.ReadTable(ctx, job.Client, job.Buffers(), tablefile.FileOptions{}, read); err != nil {
			if !job.Plan.Options.KeepGoing || ctx.Err() != nil {
				return nil, s.index.Named(err)
			}
			if err := job.Plan.CheckSkippable(ctx, job.Client, s.index, err); err != nil {
				return nil, err
			}
			s.Damage = err.Error()
		}
		return &s.found, s.readRedirects(ctx)
	}
	return job.RunTasks(ctx, p.name, numbers, searchMemory, searchOne)
}

// A search is one pass over one index.
type search struct {
	pass
	found
	job    *work.Job
	listed *sitelist.Set
	index  *plan.Input
	// unread are the records that may redirect, to a target that the index does not give.
	unread  map[string][]plan.Record
	targets sync.Mutex // guards Targets
}

func (s *search) readRows(ctx context.Context, table *tablefile.SiteTable) error {
	rows, ok := tablefile.NewIndexReader(table)
	if !ok {
		return errors.New("it is not an index: it has no warc_filename or warc_record_offset")
	}
	if s.keys != nil {
		rows.SkipGroupsWithout(s.keys)
	}
	err := rows.Start(0, 0)
	for err == nil {
		err = cmp.Or(rows.Next(), ctx.Err())
		if fault, ok := errors.AsType[*problem.Fault](err); ok {
			// The other rows are still of use, and the scan reports the loss.
			s.Damage, err = cmp.Or(s.Damage, fault.Detail), nil
		} else if err == nil {
			err = s.takeRow(rows)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// takeRow notes the record of the current row, if the pass wants it.
func (s *search) takeRow(rows *tablefile.IndexReader) error {
	u, ok := weburl.Parse(weburl.Unbracket(rows.Text(tablefile.SiteField)))
	if !ok || !s.wants(u) {
		return nil
	}
	row := rows.Row()
	if row.File == "" || row.Offset < 0 {
		return fmt.Errorf("%s does not say in which archive, and at which offset, its record is", rows.Place())
	}
	if !plan.StaysBelowBase(row.File) {
		return fmt.Errorf("%s names %.200q, which is not a path below --base", rows.Place(), row.File)
	}
	path, place := strings.Clone(row.File), plan.Record{
		Range: store.Range{Offset: row.Offset, Length: max(row.Length, 0)},
		URL:   strings.Clone(u.String()), Time: row.Time, Status: max(row.Status, 0),
	}
	s.Records[path] = append(s.Records[path], place)
	switch mayRedirect := row.Status <= 0 || row.Status/100 == 3; {
	case mayRedirect && row.Redirect == "":
		s.unread[path] = append(s.unread[path], place)
	case mayRedirect:
		s.addTarget(u, row.Redirect)
	}
	return nil
}

func (s *search) addTarget(from weburl.URL, location string) {
	if target, ok := from.Resolve(location); ok && !isListedRobots(s.listed, target) {
		s.targets.Lock()
		defer s.targets.Unlock()
		s.Targets[strings.Clone(target.String())] = true
	}
}

// readRedirects reads the records that may redirect, for their targets.
func (s *search) readRedirects(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentArchives)
	for path, places := range s.unread {
		group.Go(func() error {
			entry, err := plan.EntryBelow(ctx, s.job.Client, s.index.Base, path)
			archive := &plan.Input{Name: store.Redact(entry.Address), Entry: entry, Records: sorted(places)}
			if err == nil {
				err = s.readLocations(ctx, archive)
			}
			if err == nil || s.job.Plan.Options.KeepGoing {
				return ctx.Err() // The scan meets the same fault, and reports it.
			}
			return unreachable(archive.Named(err))
		})
	}
	return group.Wait()
}

func unreachable(err error) error {
	return fmt.Errorf("%w; an index names this archive, so check --base", err)
}

func (s *search) readLocations(ctx context.Context, archive *plan.Input) error {
	object, err := OpenRecords(ctx, s.job.Client, archive)
	if err != nil {
		return err
	}
	defer object.Close() //nolint:errcheck // only read
	for _, place := range archive.Records {
		reader := NewRecordReader(object, place.Range, ingest.Options{Name: archive.Name})
		capture, err := reader.Next()
		if err == nil && capture.Status/100 == 3 && capture.Location != "" {
			from, _ := weburl.Parse(capture.URL)
			s.addTarget(from, capture.Location)
		}
		_ = reader.Close() // It was only read.
		if err != nil && !IsNoRecord(err) && !errors.As(err, new(*ingest.Damage)) {
			return err
		}
	}
	return nil
}
