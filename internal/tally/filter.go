package tally

import (
	"cmp"
	"time"
)

// An Amount is a number of a corpus's rows, and the sum of their weight column.
type Amount struct {
	Rows   int64   `json:"rows"`
	Weight float64 `json:"weight"`
}

// Add adds the other amount.
func (a *Amount) Add(other Amount) {
	a.Rows += other.Rows
	a.Weight += other.Weight
}

// A Filter holds the figures of a filter, for its summary and its report.
type Filter struct {
	// KeptBy and RemovedBy split the rows by their ground.
	KeptBy, RemovedBy map[string]Amount
	RemovedByAgent    map[string]Amount
	KeptReserved      int64
	UnknownReasons    Counts
	Rules             RuleDates

	Inputs         Ranking[FilteredInput]
	Domains        Ranking[Domain]
	UnknownHosts   Ranking[UnknownHost]
	OriginsToFetch int64
}

// A FilteredInput is a file that was split. They keep their order.
type FilteredInput struct {
	Name, SHA256  string
	Kept, Removed int64
}

// Compare ranks all alike.
func (FilteredInput) Compare(FilteredInput) int { return 0 }

// A Domain is what was removed of one registered domain: a line of domains.jsonl.
type Domain struct {
	Domain string `json:"domain"` // is empty for the rows whose URL cannot be read
	Amount
	Agents map[string]Amount `json:"agents"`
}

// Compare puts the domain that lost most first.
func (a Domain) Compare(b Domain) int {
	return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(b.Rows, a.Rows))
}

// An UnknownHost is one with URLs that have no verdict.
type UnknownHost struct {
	Host   string
	Rows   int64
	Reason string // the most frequent
}

// Compare puts the host with most rows first.
func (a UnknownHost) Compare(b UnknownHost) int { return cmp.Compare(b.Rows, a.Rows) }

// RuleDates count rows by the time of the robots.txt that judged them.
type RuleDates struct {
	First, Last time.Time
	// ByMonth counts by the number of months since the year 0.
	ByMonth map[int]int64
	Undated int64
}

// Add counts a row. The time is zero for a file that has none.
func (d *RuleDates) Add(at time.Time) {
	if at.IsZero() {
		d.Undated++
		return
	}
	d.include(at)
	year, month, _ := at.Date()
	d.ByMonth[12*year+int(month)-1]++
}

func (d *RuleDates) include(at time.Time) {
	if d.ByMonth == nil {
		d.First, d.Last, d.ByMonth = at, at, map[int]int64{}
	}
	if at.Before(d.First) {
		d.First = at
	}
	if at.After(d.Last) {
		d.Last = at
	}
}

// Merge adds the other's rows.
func (d *RuleDates) Merge(other RuleDates) {
	d.Undated += other.Undated
	if other.ByMonth == nil {
		return
	}
	d.include(other.First)
	d.include(other.Last)
	for month, rows := range other.ByMonth {
		d.ByMonth[month] += rows
	}
}
