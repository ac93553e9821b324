package trend

import (
	"encoding/csv"
	"slices"
	"strconv"

	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

var csvHeader = []string{
	"period", "agent", "segment", "sites", "sites_known", "sites_blocking_all", "sites_blocking_all_by_name",
	"sites_blocking_some", "weight", "weight_known", "weight_blocking_all",
}

// builtInSets start with "@", as a formula may. But their names are our own and harmless, and scripts select by them.
var builtInSets = crawlers.Sets()

// writeCSVRow writes a row of the trend table so that it is safe to open in a spreadsheet.
func writeCSVRow(w *csv.Writer, row *report.TrendPoint) error {
	agent := row.Agent
	if !slices.Contains(builtInSets, agent) {
		agent = plaintext.SpreadsheetCell(agent)
	}
	cells := []string{plaintext.SpreadsheetCell(row.Period), agent, plaintext.SpreadsheetCell(row.Segment)}
	for _, count := range []int64{
		row.Sites, row.SitesKnown, row.SitesBlockingAll, row.SitesBlockingAllByName, row.SitesBlockingSome,
	} {
		cells = append(cells, strconv.FormatInt(count, 10))
	}
	for _, total := range []report.Optional[float64]{row.Weight, row.WeightKnown, row.WeightBlockingAll} {
		cell := ""
		if total.Valid {
			cell = strconv.FormatFloat(total.Value, 'f', -1, 64)
		}
		cells = append(cells, cell)
	}
	return w.Write(cells)
}
