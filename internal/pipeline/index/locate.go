package index

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// maxRedirects is how many passes may follow the first.
const maxRedirects = 5

// located is the result of the locate stage. It is stored, so it holds no address, which may have credentials.
type located struct {
	Archives []*archive // sorted by address
	Damage   []string   // by index
}

// An archive holds wanted records.
type archive struct {
	Index      int // is the number of the index, of the earliest source, that names it
	Path       string
	Records    []plan.Record
	Size       int64
	Version    string
	Unreadable string `json:",omitempty"`
}

// A locator is the state of the locate stage.
type locator struct {
	job      *work.Job
	archives map[string]*archive // by address
	damage   []string
	sought   map[string]bool // has the urlKey of each target that a pass has wanted
}

// Locate carries out the one task of the locate stage.
func Locate(ctx context.Context, job *work.Job, _ []int) error {
	indexes := len(job.Plan.Indexes)
	l := &locator{job: job, archives: map[string]*archive{}, damage: make([]string, indexes), sought: map[string]bool{}}
	targets, err := l.gather(ctx, work.Index)
	for hop := 1; err == nil && len(targets) > 0 && hop <= maxRedirects; hop++ {
		targets, err = l.follow(ctx, fmt.Sprint(work.Locate, "-", hop), targets)
	}
	if err != nil {
		return err
	}
	if len(l.archives) == 0 {
		job.Notice(fmt.Sprintf("found no record of a wanted /robots.txt in %s, beginning with %s",
			plaintext.Count(indexes, "index file"), job.Plan.Index(0).Name))
	}
	result := located{Damage: l.damage}
	for _, address := range slices.Sorted(maps.Keys(l.archives)) {
		if err := l.complete(ctx, l.archives[address]); err != nil {
			return err
		}
		result.Archives = append(result.Archives, l.archives[address])
	}
	return job.SaveResult(ctx, work.Task{Stage: work.Locate}, result)
}

// follow searches for the targets, in the indexes that an earlier attempt has not, and returns those of the next pass.
func (l *locator) follow(ctx context.Context, name string, targets map[string]string) (map[string]string, error) {
	isTarget := map[string]bool{} // by site, which is quicker to find than a row's urlKey
	for _, site := range targets {
		isTarget[site] = true
	}
	wants := func(u weburl.URL) bool { return isTarget[u.Site()] && targets[urlKey(u)] != "" }
	next := pass{name: name, wants: wants, keys: tablefile.NewSiteKeys(slices.Collect(maps.Keys(isTarget)))}
	undone, err := l.job.Undone(ctx, name, len(l.job.Plan.Indexes))
	if err == nil {
		err = next.run(ctx, l.job, undone)
	}
	if err != nil {
		return nil, err
	}
	return l.gather(ctx, name)
}

// gather adds what a pass has found. It returns the site of each target that no pass has wanted yet, by urlKey.
func (l *locator) gather(ctx context.Context, pass string) (map[string]string, error) {
	p, targets, number := l.job.Plan, map[string]string{}, 0
	return targets, work.EachResult(ctx, l.job, pass, len(p.Indexes), func(f *found) {
		for path, records := range f.Records {
			address := plan.AddressBelow(p.Index(number).Base, path)
			a := cmp.Or(l.archives[address], &archive{Index: number, Path: path})
			if p.Index(number).Source < p.Index(a.Index).Source {
				a.Index, a.Path = number, path
			}
			a.Records, l.archives[address] = append(a.Records, records...), a
		}
		for target := range f.Targets {
			if u, _ := weburl.Parse(target); !l.sought[urlKey(u)] {
				l.sought[urlKey(u)], targets[urlKey(u)] = true, u.Site()
			}
		}
		l.damage[number] = cmp.Or(l.damage[number], f.Damage)
		number++
	})
}

// urlKey is the same for a Location header and for the URL under which its target was archived.
func urlKey(u weburl.URL) string {
	return string(weburl.AppendPathKey([]byte(u.Origin.String()), u.Path))
}

// complete sorts an archive's records, and looks it up if it is local.
func (l *locator) complete(ctx context.Context, a *archive) error {
	entry, err := plan.EntryBelow(ctx, l.job.Client, l.job.Plan.Index(a.Index).Base, a.Path)
	a.Records, a.Size, a.Version = sorted(a.Records), entry.Size, entry.Version
	if err != nil {
		if !l.job.Plan.Options.KeepGoing {
			return unreachable(err)
		}
		a.Unreadable = err.Error()
	}
	return nil
}

// WithArchives returns the job's plan with the archives that the locate stage has found.
func WithArchives(ctx context.Context, job *work.Job) (*plan.Plan, error) {
	var result located
	if err := job.LoadResult(ctx, work.Task{Stage: work.Locate}, &result); err != nil {
		return nil, err
	}
	var inputs []plan.Input
	for _, a := range result.Archives {
		index := job.Plan.Index(a.Index)
		inputs = append(inputs, plan.Input{
			Name: store.Redact(plan.AddressBelow(index.BaseName, a.Path)), Source: index.Source,
			Role: plan.RoleRobots, Kind: plan.KindRecords, Records: a.Records, Unreadable: a.Unreadable,
			Entry: store.Entry{Address: plan.AddressBelow(index.Base, a.Path), Size: a.Size, Version: a.Version},
		})
	}
	p := job.Plan.WithArchives(inputs)
	for number, damage := range result.Damage {
		p.Index(number).Unreadable = damage
	}
	return p, nil
}
