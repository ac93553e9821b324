package evaluate

import (
	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// An unjudgedCounter counts the URLs that have no verdict, by host or by origin. Those of one come together.
type unjudgedCounter struct {
	sorter  *spill.Sorter
	name    string
	reasons map[analyze.Reason]int64
	value   record.Encoder
}

func newUnjudgedCounter(to *spill.Writer, memory int64) *unjudgedCounter {
	return &unjudgedCounter{sorter: spill.NewSorter(to, memory), reasons: map[analyze.Reason]int64{}}
}

func (u *unjudgedCounter) add(name string, reason analyze.Reason) (err error) {
	if name != u.name {
		err = u.flush()
		u.name = name
	}
	u.reasons[reason]++
	return err
}

// flush writes the current name's count, with its most frequent reason.
func (u *unjudgedCounter) flush() error {
	defer clear(u.reasons)
	if u.name == "" || len(u.reasons) == 0 {
		return nil
	}
	count := record.Unjudged{Name: u.name}
	var most int64
	for reason, rows := range u.reasons {
		count.Rows += rows
		if rows > most || (rows == most && string(reason) < count.Reason) {
			most, count.Reason = rows, string(reason)
		}
	}
	u.value = count.Append(u.value[:0])
	return u.sorter.Add(nil, count.Order(), u.value)
}

func (u *unjudgedCounter) sorted() ([]spill.SortedFile, error) {
	if err := u.flush(); err != nil {
		return nil, err
	}
	return u.sorter.Sorted()
}
