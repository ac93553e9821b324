package split

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/report"
)

const (
	domainsFile = "domains.jsonl"
	topDomains  = 10
)

// A Domain is what was removed of one registered domain: a line of domains.jsonl.
type Domain struct {
	Domain string `json:"domain"` // is empty for the rows whose URL cannot be read
	Amount
	Agents map[string]Amount `json:"agents"`
}

// appendRemoval encodes one removed row, for addRemoval to read once the rows are sorted by domain.
func appendRemoval(e record.Encoder, weight float64, agents []int) record.Encoder {
	e = e.Uint(math.Float64bits(weight))
	for _, agent := range agents {
		e = e.Uint(uint64(agent))
	}
	return e
}

func (d *Domain) addRemoval(value record.Decoder, agents []string) {
	row := Amount{1, math.Float64frombits(value.Uint())}
	d.add(row)
	for len(value) > 0 {
		agent := agents[value.Uint()]
		total := d.Agents[agent]
		total.add(row)
		d.Agents[agent] = total
	}
}

func mostRemovedFirst(a, b Domain) int {
	return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(b.Rows, a.Rows))
}

// stageDomains writes the totals of every domain, and returns those that lost most.
func stageDomains(
	ctx context.Context, job *work.Job, sorted []spill.SortedFile,
) (file report.File, top []Domain, err error) {
	removals, err := job.Merge(ctx, sorted, spill.Range{}, job.Memory/4)
	if err != nil {
		return file, nil, err
	}
	defer removals.Close()
	staged, err := job.Stage(ctx, domainsFile)
	if err != nil {
		return file, nil, err
	}
	defer staged.Abort()

	lines := plaintext.NewJSONEncoder(staged)
	top = []Domain{} // The summary has [] for no domains, and never null.
	var count int64
	more := removals.Next()
	for more {
		d := Domain{Domain: string(removals.Record().Group), Agents: map[string]Amount{}}
		for more && string(removals.Record().Group) == d.Domain {
			d.addRemoval(removals.Record().Value, job.Plan.Agents)
			more = removals.Next()
		}
		if err := lines.Encode(d); err != nil {
			return file, nil, err
		}
		count++
		top = append(top, d)
		slices.SortStableFunc(top, mostRemovedFirst)
		top = top[:min(len(top), topDomains)]
	}
	if err := removals.Err(); err != nil {
		return file, nil, err
	}
	file, err = staged.Commit()
	file.Rows = count
	return file, top, err
}
