package trend

import (
	"context"
	"fmt"
	"math"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/sitelist"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// maxLabels bounds the segments of --by COLUMN, each of which has rows in every period.
const maxLabels = 10_000

var listTask = work.Task{Stage: work.List}

// A sortedList is the result of the list stage: the rows of --sites, under the keys of their sites.
type sortedList struct {
	Sorted  []spill.SortedFile
	Warning string
}

func listColumns(p *plan.Plan) sitelist.Columns {
	by := settingsOf(p).by
	return sitelist.Columns{
		Rank: by.ranks != nil, Weight: p.Options.WeightColumn, Label: by.column, DecimalMark: p.Options.DecimalMark,
	}
}

// CheckList reads the columns of --sites that the trend needs, so that a fault is found before any long work.
func CheckList(ctx context.Context, environment plan.Environment, p *plan.Plan) error {
	columns := listColumns(p)
	if !columns.Rank && columns.Weight == "" && columns.Label == "" {
		return nil
	}
	labels := map[string]bool{}
	var total float64
	check := func(row sitelist.Row) error {
		labels[row.Label] = true
		total += math.Abs(row.Weight)
		if len(labels) > maxLabels {
			return fmt.Errorf("column %q has over %s different values; give --by a column of categories",
				columns.Label, plaintext.Number(maxLabels))
		}
		if total > maxTotalWeight {
			return fmt.Errorf("column %q adds up to over %.1e; give --weight-column one in a larger unit",
				columns.Weight, float64(maxTotalWeight))
		}
		return nil
	}
	checkAll := func(list *sitelist.Reader) error { return list.Each(check) }
	return p.SiteList().ReadSites(ctx, environment.Client, columns, checkAll)
}

// ListTasks returns how many tasks the list stage has.
func ListTasks(p *plan.Plan) int {
	if p.SiteList() == nil {
		return 0
	}
	return 1
}

// SortList carries out the list stage's one task.
func SortList(ctx context.Context, job *work.Job, _ []int) error {
	file := job.NewSpillFile(ctx, listTask)
	defer file.Abort()
	sorter := spill.NewSorter(file.Writer, job.Memory/4)
	var key []byte
	var value record.Encoder
	add := func(row sitelist.Row) error {
		key = weburl.Origin{Host: row.Site}.AppendHostKey(key[:0])
		value = weightOf(row.Weight).append(value[:0].Int(row.Rank).Text(row.Label))
		return sorter.Add(key, 0, value)
	}
	var result sortedList
	err := job.Plan.SiteList().ReadSites(ctx, job.Client, listColumns(job.Plan), func(list *sitelist.Reader) error {
		err := list.Each(add)
		result.Warning = list.Warning()
		return err
	})
	if err != nil {
		return err
	}
	if result.Sorted, err = sorter.Sorted(); err != nil {
		return err
	}
	if err := file.Commit(); err != nil {
		return err
	}
	job.Advance(1)
	return job.SaveResult(ctx, listTask, result)
}

// loadList returns an empty list if the plan has none.
func loadList(ctx context.Context, job *work.Job) (*sortedList, error) {
	list := new(sortedList)
	if ListTasks(job.Plan) == 0 {
		return list, nil
	}
	return list, job.LoadResult(ctx, listTask, list)
}

// addListRow takes in one record of the sorted list. A site that is listed in several rows, such as with and
// without "www.", has their best rank, their first label and the sum of their weights.
func (s *site) addListRow(value []byte) {
	d := record.Decoder(value)
	rank, label := d.Int(), d.Text()
	if rank > 0 && (s.Rank == 0 || rank < s.Rank) {
		s.Rank = rank
	}
	if s.Label == "" {
		s.Label = label
	}
	s.weight.add(decodeWeight(&d))
	s.isListed = true
}
