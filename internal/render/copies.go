package render

import (
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

// CopyCounts count what the sources of robots.txt held that gives no rules.
type CopyCounts struct {
	// RobotsRowsSkipped counts the rows of tables of files that have neither a body nor a status.
	RobotsRowsSkipped int64 `json:"robots_rows_skipped"`
	// DamagedCopies counts the copies that hold something other than a robots.txt or an HTML page.
	DamagedCopies int64 `json:"damaged_copies"`
}

// copyCountsOf adds up the counts of the inputs.
func copyCountsOf(inputs []report.Input) (c CopyCounts) {
	for _, in := range inputs {
		c.RobotsRowsSkipped += in.SkippedRows
		c.DamagedCopies += in.DamagedCopies
	}
	return c
}

// CopyLines returns a sentence for each count that is not 0.
func (c CopyCounts) CopyLines() (lines []string) {
	if n := c.RobotsRowsSkipped; n > 0 {
		lines = append(lines, "Skipped "+plaintext.Count(n, "row")+" with neither a body nor a numeric status.")
	}
	if n := c.DamagedCopies; n > 0 {
		lines = append(lines, "Damaged: "+counted(n, "copy", "copies")+
			" of robots.txt held something else, such as an error message.")
	}
	return lines
}
