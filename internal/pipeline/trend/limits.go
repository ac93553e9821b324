package trend

import (
	"fmt"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

const (
	// maxPeriods is over fifty years of days. More come only from a wrong time.
	maxPeriods = 20_000
	// maxLabels bounds the segments of one --by COLUMN.
	maxLabels = 10_000
	// maxRowsPerPeriod bounds the memory of the running totals.
	maxRowsPerPeriod = 1_000_000
	// maxRows is three times what ten years of weeks give for twenty agents and every TLD.
	maxRows = 50_000_000
)

// checkRange refuses a range of more periods than a trend can have.
func (c calendar) checkRange(first, last period) error {
	if last-first < maxPeriods {
		return nil
	}
	return fmt.Errorf("from %s to %s there are over %s periods; narrow the range with --from and --to",
		c.name(first), c.name(last), plaintext.Number(maxPeriods))
}

// checkRows refuses a trend table that would have too many rows.
func checkRows(periods, agents, segments int) error {
	switch perPeriod := int64(agents) * int64(segments); {
	case perPeriod > maxRowsPerPeriod:
		return fmt.Errorf("agents times segments make over %s rows a period; give fewer to --agent or --by",
			plaintext.Number(maxRowsPerPeriod))
	case perPeriod*int64(periods) > maxRows:
		return fmt.Errorf("%s, %s and %s make over %s rows; choose a longer --every, a later --from or a coarser --by",
			plaintext.Count(periods, "period"), plaintext.Count(agents, "agent"), plaintext.Count(segments, "segment"),
			plaintext.Number(maxRows))
	}
	return nil
}
