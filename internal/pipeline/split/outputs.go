package split

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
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
	decisionsFolder = "decisions"
)

// Outputs lists the values of --write. All are written by default.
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
	if o.Write == nil {
		o.Write = Outputs
	}
	o.Write = slices.DeleteFunc(slices.Clone(Outputs), func(name string) bool { return !slices.Contains(o.Write, name) })
	if o.IDColumn != "" && !slices.Contains(o.Write, decisionsFolder) {
		return usage.Errorf("--id-column goes into the decisions; add them to --write")
	}
	return nil
}

// outputs are the files that one table is written to. Those that --write leaves out are absent.
type outputs struct {
	files map[string]*work.StagedFile // by folder

	decisions *report.Writer[report.Decision] // made once the table shows the type of its IDs
	row       report.Decision
	rows      int64 // counts the decisions so far
}

func stageOutputs(ctx context.Context, job *work.Job, table plan.Table) (*outputs, error) {
	o := &outputs{files: map[string]*work.StagedFile{}}
	names := map[string]string{keptFolder: table.File, removedFolder: table.File, decisionsFolder: table.Decisions}
	for _, folder := range job.Plan.Options.Write {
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

// copiesRows reports whether kept or removed rows are wanted.
func (o *outputs) copiesRows() bool {
	return o.files[keptFolder] != nil || o.files[removedFolder] != nil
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

func (o *outputs) writeDecision(d *record.Decision, url string, id tablefile.ID, agents []string) error {
	if o.decisions == nil {
		return nil
	}
	o.row = report.Decision{
		Row: o.rows, ID: id.Text, NumericID: report.Optional[int64]{Value: id.Integer, Valid: !id.IsNull},
		URL: url, Verdict: d.Verdict.String(), Reason: d.Reason, Rule: d.Rule, RuleLine: d.Line,
		RobotsOrigin: d.RobotsOrigin, RobotsTime: d.RobotsTime, DisallowedAgents: agents, Removed: d.Remove,
		AITraining: string(d.AITraining), Statement: d.Statement,
	}
	if d.Remove {
		o.row.RemovedBy = d.Ground.String()
	}
	if d.RobotsSHA256 != [sha256.Size]byte{} {
		o.row.RobotsSHA256 = hex.EncodeToString(d.RobotsSHA256[:])
	}
	o.rows++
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
