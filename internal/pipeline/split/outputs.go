package split

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/report"
)

// The folders of a filter's output, which are also the values of --write.
const (
	keptFolder      = "kept"
	removedFolder   = "removed"
	decisionsFolder = plan.WriteDecisions
)

// DefaultOutputs is the default of --write, which a plan stores as nil.
var DefaultOutputs = []string{keptFolder, removedFolder}

// Outputs lists all the values of --write.
var Outputs = []string{keptFolder, removedFolder, decisionsFolder}

// normalizeOutputs checks --write, and puts its values in their one order.
func normalizeOutputs(o *report.Options) error {
	if o.Write != nil && len(o.Write) == 0 {
		return usage.Errorf("--write is empty; name some of %s", strings.Join(Outputs, ", "))
	}
	for _, name := range o.Write {
		if err := plan.OneOf("--write", name, Outputs...); err != nil {
			return err
		}
	}
	o.Write = slices.DeleteFunc(slices.Clone(Outputs), func(name string) bool { return !writes(o, name) })
	if o.IDColumn != "" && !writes(o, decisionsFolder) {
		return usage.Errorf("--id-column goes into the decisions; add them with --write kept,removed,decisions")
	}
	if slices.Equal(o.Write, DefaultOutputs) {
		o.Write = nil
	}
	return nil
}

func writes(o *report.Options, folder string) bool {
	if o.Write == nil {
		return slices.Contains(DefaultOutputs, folder)
	}
	return slices.Contains(o.Write, folder)
}

// outputs are the files that one table is written to. Those that --write leaves out are absent.
type outputs struct {
	files map[string]*work.StagedFile // by folder

	decisions *report.Writer[report.Decision] // made once the table shows the type of its IDs
	row       report.Decision
}

func stageOutputs(ctx context.Context, job *work.Job, table plan.Table) (*outputs, error) {
	o := &outputs{files: map[string]*work.StagedFile{}}
	names := map[string]string{keptFolder: table.File, removedFolder: table.File, decisionsFolder: table.Decisions}
	for _, folder := range Outputs {
		if !writes(&job.Plan.Options, folder) {
			continue
		}
		file, err := job.Stage(ctx, folder+"/"+names[folder])
		if err != nil {
			o.abort()
			return nil, err
		}
		o.files[folder] = file
	}
	return o, nil
}

// writer returns where a folder's rows go, or nil if they are not wanted.
func (o *outputs) writer(folder string) io.Writer {
	if file := o.files[folder]; file != nil {
		return file
	}
	return nil
}

var decisionTables = [...]report.Table[report.Decision]{
	tablefile.TextIDs:     report.Decisions,
	tablefile.SignedIDs:   report.DecisionsWithNumericIDs,
	tablefile.UnsignedIDs: report.DecisionsWithUnsignedIDs,
}

func (o *outputs) startDecisions(ids tablefile.IDKind) {
	if file := o.files[decisionsFolder]; file != nil {
		o.decisions = decisionTables[ids].NewWriter(file, report.Parquet)
	}
}

func (o *outputs) writeDecision(number uint64, row *tablefile.Row, d *record.Decision, agents []string) error {
	if o.decisions == nil {
		return nil
	}
	o.row = report.Decision{
		Row: int64(number), ID: row.ID.Text,
		NumericID: report.Optional[int64]{Value: row.ID.Integer, Valid: !row.ID.IsNull},
		URL:       row.URL, Verdict: d.Verdict.String(), Reason: d.Reason, Rule: d.Rule, RuleLine: d.Line,
		RobotsOrigin: d.RobotsOrigin, RobotsTime: d.RobotsTime, DisallowedAgents: agents, Removed: d.Remove,
	}
	return o.decisions.Write(&o.row)
}

// commit completes the files, and returns their entries for the manifest.
func (o *outputs) commit(totals *Totals) (entries []report.File, err error) {
	if o.decisions != nil {
		if err := o.decisions.Close(); err != nil {
			return nil, err
		}
	}
	kept, removed := sum(totals.Kept).Rows, sum(totals.Removed).Rows
	rows := map[string]int64{keptFolder: kept, removedFolder: removed, decisionsFolder: kept + removed}
	for _, folder := range Outputs {
		if o.files[folder] == nil {
			continue
		}
		entry, err := o.files[folder].Commit()
		if err != nil {
			return nil, err
		}
		entry.Rows = rows[folder]
		entries = append(entries, entry)
	}
	return entries, nil
}

// err returns the failure to write one of the files, if there has been one.
func (o *outputs) err() error {
	for _, folder := range Outputs {
		if file := o.files[folder]; file != nil && file.Err() != nil {
			return file.Err()
		}
	}
	return nil
}

func (o *outputs) abort() {
	for _, file := range o.files {
		file.Abort()
	}
}
