package evaluate

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/report"
)

// parts are one task's files of all the tables.
type parts struct {
	urls     part[report.URL]
	sites    part[report.Site]
	robots   part[report.Fetch]
	bodies   part[report.Body]
	groups   part[report.Group]
	rules    part[report.Rule]
	problems part[report.Problem]
	signals  part[report.Signal]
	all      []anyPart
}

type anyPart interface {
	close() error
	commit() ([]report.File, error)
	abort()
}

// A partPlace says where a task's parts go.
type partPlace struct {
	ctx    context.Context
	job    *work.Job
	number int
}

func newParts(at partPlace) *parts {
	p := new(parts)
	p.all = []anyPart{
		p.urls.init(at, report.URLs), p.sites.init(at, report.Sites), p.robots.init(at, report.Robots),
		p.bodies.init(at, report.Bodies), p.groups.init(at, report.Groups), p.rules.init(at, report.Rules),
		p.problems.init(at, report.Problems), p.signals.init(at, report.Signals),
	}
	return p
}

// commit closes the tables in turn, and waits for the store to take them all at once.
func (p *parts) commit() ([]report.File, error) {
	files := make([][]report.File, len(p.all))
	var commits errgroup.Group
	var err error
	for i, part := range p.all {
		if err = part.close(); err != nil {
			break
		}
		commits.Go(func() (err error) {
			files[i], err = part.commit()
			return err
		})
	}
	err = cmp.Or(err, commits.Wait())
	return slices.Concat(files...), err
}

func (p *parts) abort() {
	for _, part := range p.all {
		part.abort()
	}
}

// A part is made for its first row. The first task makes its parts regardless,
// so that every table has a file.
type part[Row any] struct {
	partPlace
	table       report.Table[Row]
	file        *work.StagedFile
	writer      *report.Writer[Row]
	rows        int64
	first, last string // origins
}

func (p *part[Row]) init(at partPlace, table report.Table[Row]) anyPart {
	p.partPlace, p.table = at, table
	return p
}

// open makes the part's file, if it has none yet.
func (p *part[Row]) open() (err error) {
	if p.writer != nil {
		return nil
	}
	format := report.Format(p.job.Plan.Options.Format)
	if p.file, err = p.job.Stage(p.ctx, p.table.PartName(p.number, format)); err == nil {
		p.writer = p.table.NewWriter(p.file, format)
	}
	return err
}

func (p *part[Row]) write(origin string, row *Row) error {
	if err := p.open(); err != nil {
		return err
	}
	if p.first == "" {
		p.first = origin
	}
	p.rows, p.last = p.rows+1, origin
	return p.writer.Write(row)
}

func (p *part[Row]) close() error {
	if p.writer == nil && p.number > 0 {
		return nil
	}
	if err := p.open(); err != nil {
		return err
	}
	return p.writer.Close()
}

// commit returns the closed part's file, if it has one.
func (p *part[Row]) commit() ([]report.File, error) {
	if p.file == nil {
		return nil, nil
	}
	file, err := p.file.Commit()
	file.Rows, file.FirstOrigin, file.LastOrigin = p.rows, p.first, p.last
	return []report.File{file}, err
}

func (p *part[Row]) abort() {
	if p.file != nil {
		p.file.Abort()
	}
}

// WritePart stages one part of a table with the rows that fill writes, for a command with tables of its own.
// Only part 0 gets a file when there are no rows.
func WritePart[Row any](
	ctx context.Context, job *work.Job, table report.Table[Row], number int, fill func(write func(*Row) error) error,
) ([]report.File, error) {
	var p part[Row]
	p.init(partPlace{ctx, job, number}, table)
	defer p.abort()
	if err := fill(func(row *Row) error { return p.write("", row) }); err != nil {
		return nil, err
	}
	if err := p.close(); err != nil {
		return nil, err
	}
	return p.commit()
}
