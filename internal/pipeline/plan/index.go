package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/problem"
	"github.com/robotsaudit/robotsaudit/internal/sitelist"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// An index is read while the plan is made. Each archive in which it locates a wanted record becomes an input with
// the ranges of those records, so the later stages need to know nothing of indexes.
//
// The first pass over the indexes wants the /robots.txt of every listed site. Where such a record redirects to a URL
// that no pass has wanted, another pass wants that URL. Most redirects lead to the site's own /robots.txt under
// another scheme or with "www.", and need no further pass.

// maxIndexPasses allows for the first record and five redirects.
const maxIndexPasses = 6

// An indexSearch finds the records of robots.txt in the indexes of a request.
type indexSearch struct {
	*lister
	indexes []*Input
	sites   *sitelist.Set
	sought  map[string]bool // has the urlKey of each target that a pass has wanted

	mutex    sync.Mutex
	archives map[archiveKey]*indexedArchive
	targets  map[string]weburl.URL // are those of the next pass, by urlKey
}

// An archiveKey is a path from an index, and the base that it is relative to.
type archiveKey struct{ base, path string }

// An indexedArchive holds the wanted records of one archive.
type indexedArchive struct {
	source int
	ranges []store.Range
	// unread are those of this pass that may redirect, to a target that the index does not give.
	unread []store.Range
}

// A pass says which rows of the indexes are wanted.
type pass struct {
	wants func(weburl.URL) bool
	keys  *tablefile.SiteKeys // has the sites of those rows, or is nil for any site
}

// addIndexedArchives adds the archives that the indexes among the inputs lead to.
func (l *lister) addIndexedArchives(ctx context.Context) error {
	s := &indexSearch{lister: l, sought: map[string]bool{}, archives: map[archiveKey]*indexedArchive{}}
	for i := range l.inputs {
		if l.inputs[i].Role == RoleIndex {
			s.indexes = append(s.indexes, &l.inputs[i])
		}
	}
	if len(s.indexes) == 0 {
		return nil
	}
	next, err := s.firstPass(ctx)
	for n := 0; err == nil && next != nil && n < maxIndexPasses; n++ {
		s.targets = map[string]weburl.URL{}
		err = s.search(ctx, next)
		if err == nil {
			err = s.readRedirects(ctx)
		}
		next = s.nextPass()
	}
	if err != nil {
		return err
	}
	return s.addArchives(ctx)
}

func (s *indexSearch) firstPass(ctx context.Context) (*pass, error) {
	first := &pass{wants: s.isListedRobots}
	list := (&Plan{Inputs: s.inputs}).SiteList()
	if list == nil {
		return first, nil
	}
	var sites []string
	err := list.ReadSites(ctx, s.Client, sitelist.Columns{}, func(rows *sitelist.Reader) error {
		return rows.Each(func(row sitelist.Row) error {
			sites = append(sites, row.Site)
			return nil
		})
	})
	s.sites, first.keys = sitelist.SetOf(sites), tablefile.NewSiteKeys(sites)
	return first, err
}

func (s *indexSearch) isListedRobots(u weburl.URL) bool {
	return u.IsRobots() && s.sites.Covers(u.Origin)
}

// nextPass returns a pass for the targets that the last one met, or nil if there are none.
func (s *indexSearch) nextPass() *pass {
	targets := s.targets
	if len(targets) == 0 {
		return nil
	}
	var sites []string
	for key, target := range targets {
		s.sought[key] = true
		sites = append(sites, target.Site())
	}
	listed := sitelist.SetOf(sites)
	wants := func(u weburl.URL) bool { return listed.Covers(u.Origin) && targets[urlKey(u)] != weburl.URL{} }
	return &pass{wants: wants, keys: tablefile.NewSiteKeys(sites)}
}

// urlKey is the same for a Location header and for the URL under which its target was archived.
func urlKey(u weburl.URL) string {
	return string(weburl.AppendPathKey([]byte(u.Origin.String()), u.Path))
}

// addTarget makes the next pass want the URL that a redirect leads to, unless some pass has.
func (s *indexSearch) addTarget(from weburl.URL, location string) {
	target, ok := from.Resolve(location)
	if !ok || s.isListedRobots(target) || s.sought[urlKey(target)] {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.targets[urlKey(target)] = target
}

// search makes one pass over all indexes. Damage to an index ends the plan, or with --keep-going becomes a problem.
func (s *indexSearch) search(ctx context.Context, p *pass) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(detectors)
	for _, index := range s.indexes {
		base, err := s.baseOf(ctx, index)
		if err != nil {
			return cmp.Or(group.Wait(), err)
		}
		group.Go(func() error {
			err := s.withSiteTable(ctx, index, func(table *tablefile.SiteTable) error {
				return s.searchIndex(ctx, table, index, base, p)
			})
			if err != nil && s.request.Options.KeepGoing && ctx.Err() == nil {
				index.Unreadable, err = err.Error(), nil
			}
			return index.Named(err)
		})
	}
	return group.Wait()
}

func (s *indexSearch) searchIndex(
	ctx context.Context, table *tablefile.SiteTable, in *Input, base string, p *pass,
) error {
	rows, ok := tablefile.NewIndexReader(table)
	if !ok {
		return errors.New("it is not an index: it has no warc_filename or warc_record_offset")
	}
	if p.keys != nil {
		rows.SkipGroupsWithout(p.keys)
	}
	err := rows.Start(0, 0)
	for err == nil {
		err = cmp.Or(rows.Next(), ctx.Err())
		if fault, ok := errors.AsType[*problem.Fault](err); ok {
			// The other rows are still of use, and the scan reports the loss.
			in.Unreadable, err = cmp.Or(in.Unreadable, fault.Detail), nil
		} else if err == nil {
			err = s.takeRow(rows, in, base, p)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// takeRow notes the record of the current row, if the pass wants it.
func (s *indexSearch) takeRow(rows *tablefile.IndexReader, index *Input, base string, p *pass) error {
	u, ok := weburl.Parse(weburl.Unbracket(rows.Text(tablefile.SiteField)))
	if !ok || !p.wants(u) {
		return nil
	}
	row := rows.Row()
	if row.File == "" || row.Offset < 0 {
		return fmt.Errorf("%s does not say in which archive, and at which offset, its record is", rows.Place())
	}
	if !staysBelowBase(row.File) {
		return fmt.Errorf("%s names %.200q, which is not a path below --base", rows.Place(), row.File)
	}
	mayRedirect := row.Status <= 0 || row.Status/100 == 3
	if mayRedirect && row.Redirect != "" {
		s.addTarget(u, row.Redirect)
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()
	archive := s.archives[archiveKey{base, row.File}]
	if archive == nil {
		archive = &indexedArchive{source: index.Source}
		s.archives[archiveKey{base, strings.Clone(row.File)}] = archive
	}
	archive.source = min(archive.source, index.Source)
	place := store.Range{Offset: row.Offset, Length: max(row.Length, 0)}
	archive.ranges = append(archive.ranges, place)
	if mayRedirect && row.Redirect == "" {
		archive.unread = append(archive.unread, place)
	}
	return nil
}

// readRedirects reads the records that may redirect, for their targets.
func (s *indexSearch) readRedirects(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(detectors)
	for key, archive := range s.archives {
		ranges := sortedRanges(archive.unread)
		archive.unread = nil
		if len(ranges) == 0 {
			continue
		}
		group.Go(func() error {
			entry, err := s.entryBelow(ctx, key.base, key.path)
			if err == nil {
				err = s.readLocations(ctx, &Input{Name: store.Redact(entry.Address), Entry: entry, Ranges: ranges})
			}
			if s.request.Options.KeepGoing {
				return ctx.Err() // The scan meets the same fault, and reports it.
			}
			return err
		})
	}
	return group.Wait()
}

func (s *indexSearch) readLocations(ctx context.Context, in *Input) error {
	object, err := s.Client.OpenSparse(ctx, in.Entry, in.PaddedRanges())
	if err != nil {
		return in.Named(err)
	}
	defer object.Close() //nolint:errcheck // only read
	for _, place := range in.Ranges {
		reader := NewRecordReader(object, place, ingest.Options{Name: in.Name})
		capture, err := reader.Next()
		if err == nil && capture.Status/100 == 3 && capture.Location != "" {
			from, _ := weburl.Parse(capture.URL)
			s.addTarget(from, capture.Location)
		}
		_ = reader.Close() // It was only read.
		if err != nil && !IsNoRecord(err) && !errors.As(err, new(*ingest.Damage)) {
			return in.Named(err)
		}
	}
	return nil
}

// sortedRanges sorts the ranges, and drops those that repeat an offset.
func sortedRanges(ranges []store.Range) []store.Range {
	slices.SortFunc(ranges, func(a, b store.Range) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(b.Length, a.Length))
	})
	return slices.CompactFunc(ranges, func(a, b store.Range) bool { return a.Offset == b.Offset })
}

// addArchives adds an input for each archive with a wanted record. One that is an input already is read whole.
func (s *indexSearch) addArchives(ctx context.Context) error {
	if len(s.archives) == 0 {
		s.Notice(fmt.Sprintf("found no record of a wanted /robots.txt in %s, beginning with %s",
			plaintext.Count(len(s.indexes), "index file"), s.indexes[0].Name))
	}
	byPath := func(a, b archiveKey) int { return cmp.Or(cmp.Compare(a.base, b.base), cmp.Compare(a.path, b.path)) }
	for _, key := range slices.SortedFunc(maps.Keys(s.archives), byPath) {
		archive := s.archives[key]
		s.source = archive.source
		entry, err := s.entryBelow(ctx, key.base, key.path)
		if err == nil {
			s.add(Input{Role: RoleRobots, Entry: entry, Ranges: sortedRanges(archive.ranges)})
		} else if err := s.tolerate(ctx, entry.Address, RoleRobots, err); err != nil {
			return fmt.Errorf("%w; an index names this archive, so check --base", err)
		}
	}
	return nil
}
