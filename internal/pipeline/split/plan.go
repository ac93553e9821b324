package split

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/crawlers"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/corpus"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/textfile"
	"github.com/robotsaudit/robotsaudit/report"
)

// SetDefaults gives the defaults that depend on the agents. With none, an archive is judged as run judges it. A
// statement on AI training does not concern a crawler that is known to have another purpose.
func SetDefaults(o *report.Options, agents, unsetFlags []string) {
	if slices.Contains(unsetFlags, "drop-reserved") {
		o.DropReserved = slices.ContainsFunc(agents, crawlers.MayTrain)
	}
	if len(agents) == 0 && slices.Contains(unsetFlags, "at") {
		o.At = report.AtFetch
	}
	if len(agents) == 0 && slices.Contains(unsetFlags, "match") {
		o.Match = plan.MatchOrigin
	}
}

// CheckOptions checks the options that only a filter has, and sets those that follow from them.
func CheckOptions(o *report.Options) error {
	o.Signals = true
	if o.At != report.AtFetch {
		// The corpus's dates are not needed, and an unreadable one must not save its row from being judged.
		o.TimeColumn = cmp.Or(o.TimeColumn, tablefile.NoColumn)
	}
	return cmp.Or(
		normalizeOutputs(o),
		plan.OneOf("--unknown", o.Unknown, plan.Keep, plan.Drop),
		plan.OneOf("--unreachable", o.Unreachable, plan.Keep, plan.Drop))
}

// PlanTables checks that the plan's inputs can be filtered, and adds them to it with the names of their outputs.
func PlanTables(ctx context.Context, environment plan.Environment, p *plan.Plan) error {
	var firstLack error // of the first table that has no URLs
	anyHasURLs := false
	for i := range p.Inputs {
		in := &p.Inputs[i]
		if in.Role != plan.RoleAudit {
			continue
		}
		if len(p.Agents) == 0 && !in.IsArchive && in.Unreadable == "" {
			return usage.Errorf("%s is no archive, so it does not show who fetched its rows; "+
				"say whose rules count, as with --agent @ai-training", in.Name)
		}
		if in.IsArchive && p.Options.WeightColumn != "" {
			return usage.Errorf("%s is an archive, and has no column for --weight-column; filter it by itself", in.Name)
		}
		// The subfolders are kept, because one such as lang=en stands for a column.
		table := plan.Table{Input: i, File: cmp.Or(in.Below, path.Base(filepath.ToSlash(in.Name)))}
		// The tables of one corpus are alike, and a remote one costs requests to check.
		if !anyHasURLs || in.Unreadable != "" || !store.IsRemote(in.Entry.Address) {
			found, err := checkTable(ctx, environment, p, i)
			if err != nil {
				return err
			}
			if in.Unreadable != "" {
				continue
			}
			if in.Name == "-" {
				table.File = "stdin" + found.Extension
			}
			in.LacksURLs = found.LacksURLs != nil
			anyHasURLs = anyHasURLs || !in.LacksURLs
			firstLack = cmp.Or(firstLack, in.Named(found.LacksURLs))
		}
		table.File = textfile.CopyName(table.File)
		p.Tables = append(p.Tables, table)
	}
	if !anyHasURLs && firstLack != nil {
		return firstLack
	}
	nameOutputs(p.Tables)
	return nil
}

// nameOutputs names each table's decisions, and numbers all tables if two would have the same name.
func nameOutputs(tables []plan.Table) {
	if hasRepeats(tables, func(t plan.Table) string { return t.File }) {
		for n := range tables {
			folder, base := path.Split(tables[n].File)
			tables[n].File = fmt.Sprintf("%s%05d-%s", folder, n, base)
		}
	}
	stemOf := func(t plan.Table) string { return tableExtension.ReplaceAllString(t.File, "") }
	keepsExtensions := hasRepeats(tables, stemOf)
	for n, table := range tables {
		tables[n].Decisions = stemOf(table) + ".parquet"
		if keepsExtensions {
			tables[n].Decisions = table.File + ".parquet"
		}
	}
}

var tableExtension = regexp.MustCompile(
	`(?i)\.(parquet|arrow|jsonl?|ndjson|csv|tsv|txt|tar|w?arc|wet)(\.(gz|zstd?|xz|bz2))?$`)

func hasRepeats(tables []plan.Table, nameOf func(plan.Table) string) bool {
	names := map[string]bool{}
	for _, table := range tables {
		names[nameOf(table)] = true
	}
	return len(names) < len(tables)
}

// checkTable looks into one table. The listing takes a table with no URLs for unreadable, and this takes
// it back, so that its rows do not vanish from the corpus. Under --keep-going, a table that fails becomes unreadable.
func checkTable(
	ctx context.Context, environment plan.Environment, p *plan.Plan, input int,
) (corpus.Description, error) {
	in := &p.Inputs[input]
	found, err := describe(ctx, environment, p, input)
	switch {
	case err == nil && found.LacksURLs != nil:
		in.Unreadable = ""
	case err == nil || in.Unreadable != "":
	case !p.Options.KeepGoing:
		return found, in.Named(err)
	default:
		in.Unreadable = err.Error()
		return found, p.CheckSkippable(ctx, environment.Client, in, err)
	}
	return found, nil
}

func describe(ctx context.Context, environment plan.Environment, p *plan.Plan, input int) (corpus.Description, error) {
	source, err := environment.Client.Open(ctx, p.Inputs[input].Entry)
	if err != nil {
		return corpus.Description{}, err
	}
	defer source.Close() //nolint:errcheck // only read
	limits, release := environment.Buffers.Claim()
	defer release()
	if p.Inputs[input].IsArchive {
		return checkArchive(source, p.ReaderOptions(p.Inputs[input].Name, limits))
	}
	return corpus.Check(source, corpusOptions(p, input, limits))
}

// checkArchive refuses an archive that has no records to copy.
func checkArchive(source store.Object, options ingest.Options) (corpus.Description, error) {
	head := make([]byte, compression.MagicSize)
	n, _ := source.ReadAt(head, 0) // A failure comes again below.
	options.Watcher = noWatcher{}
	reader := ingest.NewReader(source, options)
	defer reader.Close() //nolint:errcheck // only read
	if _, err := reader.Next(); errors.Is(err, ingest.ErrNoRecords) {
		return corpus.Description{}, fmt.Errorf("%w; unzip a WACZ, and filter its archive folder", err)
	}
	return corpus.Description{Extension: ".warc" + string(compression.Detect(head[:n]))}, nil
}

type noWatcher struct{}

func (noWatcher) Record(*ingest.Record) {}
func (noWatcher) Pair(_, _ int64)       {}

func corpusOptions(p *plan.Plan, input int, limits compression.Limits) corpus.Options {
	o := p.Options
	return corpus.Options{Name: p.Inputs[input].Name, Options: tablefile.Options{
		URLColumn: o.URLColumn, TimeColumn: o.TimeColumn, DateOrder: o.DateOrder, WeightColumn: o.WeightColumn,
		MoreURLColumns: o.MoreURLColumns, IDColumn: o.IDColumn, Quoting: o.Quoting, DecimalMark: o.DecimalMark,
		Columns: o.Columns, Limits: limits,
	}}
}
