package split

import (
	"cmp"
	"context"
	"encoding/csv"
	"strconv"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/spill"
	"github.com/robotsaudit/robotsaudit/report"
)

const unknownHostsFile = "unknown_hosts.csv"

// stageUnknownHosts writes the hosts whose rows have no verdict, those with most rows first.
func stageUnknownHosts(ctx context.Context, job *work.Job, sorted []spill.SortedFile) (report.File, error) {
	hosts, err := job.Merge(ctx, sorted, spill.Range{}, job.Memory/4)
	if err != nil {
		return report.File{}, err
	}
	defer hosts.Close()
	staged, err := job.Stage(ctx, unknownHostsFile)
	if err != nil {
		return report.File{}, err
	}
	defer staged.Abort()

	lines := csv.NewWriter(staged)
	err = lines.Write([]string{"host", "rows", "reason"})
	var count int64
	for ; err == nil && hosts.Next(); count++ {
		h := record.DecodeUnknownHost(hosts.Record().Value)
		err = lines.Write([]string{plaintext.SpreadsheetCell(h.Host), strconv.FormatInt(h.Rows, 10), h.Reason})
	}
	lines.Flush()
	if err := cmp.Or(err, lines.Error(), hosts.Err()); err != nil {
		return report.File{}, err
	}
	file, err := staged.Commit()
	file.Rows = count
	return file, err
}
