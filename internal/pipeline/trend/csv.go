package trend

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/report"
)

var csvHeader = []string{
	"period", "agent", "segment", "sites", "sites_known", "sites_blocking_all", "sites_blocking_all_by_name",
	"sites_blocking_some", "weight", "weight_known", "weight_blocking_all",
	"panel_sites", "panel_blocking_all", "sites_naming", "sites_blocking_most", "sites_reserving",
}

// builtInSets start with "@", as a formula may. But their names are our own and harmless, and scripts select by them.
var builtInSets = crawlers.Sets()

// writeCSVRow writes a row of the trend table so that it is safe to open in a spreadsheet.
func writeCSVRow(w *csv.Writer, row *report.TrendPoint) error {
	agent := row.Agent
	if !slices.Contains(builtInSets, agent) {
		agent = textCell(agent)
	}
	cells := append(make([]string, 0, len(csvHeader)), textCell(row.Period), agent, textCell(row.Segment))
	cells = appendCounts(cells,
		row.Sites, row.SitesKnown, row.SitesBlockingAll, row.SitesBlockingAllByName, row.SitesBlockingSome)
	for _, total := range []report.Optional[float64]{row.Weight, row.WeightKnown, row.WeightBlockingAll} {
		cell := ""
		if total.Valid {
			cell = strconv.FormatFloat(total.Value, 'f', -1, 64)
		}
		cells = append(cells, cell)
	}
	return w.Write(appendCounts(cells,
		row.PanelSites, row.PanelBlockingAll, row.SitesNaming, row.SitesBlockingMost, row.SitesReserving))
}

// textCell escapes what a terminal or a spreadsheet would act on. A tab would start a new cell in some.
func textCell(text string) string {
	return plaintext.SpreadsheetCell(strings.ReplaceAll(text, "\t", "%09"))
}

func appendCounts(cells []string, counts ...int64) []string {
	for _, count := range counts {
		cells = append(cells, strconv.FormatInt(count, 10))
	}
	return cells
}
