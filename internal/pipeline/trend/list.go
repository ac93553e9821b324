package trend

import (
	"cmp"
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

var listTask = work.Task{Stage: work.List}

// A sortedList is the result of the list stage: the rows of --sites, under the keys of their sites.
type sortedList struct {
	Sorted  []spill.SortedFile
	Warning string
}

func listColumns(p *plan.Plan) sitelist.Columns {
	by := settingsOf(p).by
	return sitelist.Columns{
		Rank: by.ranks != nil, Weight: p.Options.WeightColumn, Labels: by.columns, DecimalMark: p.Options.DecimalMark,
	}
}

// CheckList reads the columns of --sites that the trend needs, so that a fault is found before any long work.
func CheckList(ctx context.Context, environment plan.Environment, p *plan.Plan) error {
	columns := listColumns(p)
	if !columns.Rank && columns.Weight == "" && columns.Labels == nil {
		return nil
	}
	labels, counts := map[bucket]bool{}, make([]int, len(columns.Labels))
	var total float64
	check := func(row sitelist.Row) error {
		for i, label := range row.Labels {
			if !labels[bucket{i, label}] {
				labels[bucket{i, label}] = true
				counts[i]++
			}
			if counts[i] > maxLabels {
				return fmt.Errorf("column %q has over %s different values; give --by a column of categories",
					columns.Labels[i], plaintext.Number(maxLabels))
			}
		}
		total += math.Abs(row.Weight)
		if total > maxTotalWeight {
			return fmt.Errorf("column %q adds up to over %.1e; give --weight-column one in a larger unit",
				columns.Weight, float64(maxTotalWeight))
		}
		return nil
	}
	checkAll := func(list *sitelist.Reader) error { return list.Each(check) }
	if err := p.SiteList().ReadSites(ctx, environment.Client, columns, checkAll); err != nil {
		return err
	}
	s, periods := settingsOf(p), 1
	if s.from != always && s.to != never {
		periods = int(s.to-s.from) + 1
	}
	return checkRows(periods, len(s.columns.names), 1+len(s.by.ranks)+len(labels))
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
		value = weightOf(row.Weight).append(value[:0].Int(row.Rank))
		for _, label := range row.Labels {
			value = value.Text(label)
		}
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
// without "www.", has their best rank, their first labels and the sum of their weights.
func (s *site) addListRow(value []byte) {
	d := record.NewDecoder(value)
	rank := d.Int()
	if rank > 0 && (s.Rank == 0 || rank < s.Rank) {
		s.Rank = rank
	}
	s.weight.add(decodeWeight(&d))
	for i := 0; d.More(); i++ {
		if !s.isListed {
			s.Labels = append(s.Labels, "")
		}
		s.Labels[i] = cmp.Or(s.Labels[i], d.Text())
	}
	s.isListed = true
}
