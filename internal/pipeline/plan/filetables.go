package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/report"
)

// FileOptions returns how the plan says to read a table of robots.txt files, apart from the limit on bodies.
func (p *Plan) FileOptions() tablefile.FileOptions {
	isAudited := func(in Input) bool { return in.Role == RoleAudit }
	return fileOptions(p.Options, slices.ContainsFunc(p.Inputs, isAudited))
}

func fileOptions(o report.Options, hasInputs bool) tablefile.FileOptions {
	return tablefile.FileOptions{
		BodyColumn: o.BodyColumn, TimeColumn: o.TimeColumn, DateOrder: o.DateOrder, TimeColumnShared: hasInputs,
	}
}

// classify marks a source as a table of files or as an index, or fails.
func (l *lister) classify(ctx context.Context, in *Input) error {
	options := fileOptions(l.request.Options, len(l.request.Inputs) > 0)
	return in.ReadTable(ctx, l.Client, l.Buffers, func(table *tablefile.SiteTable) error {
		files, err := tablefile.NewFileReader(table, options)
		if err == nil {
			return l.checkFileTable(in, files)
		}
		if _, isIndex := tablefile.NewIndexReader(table); isIndex && errors.Is(err, tablefile.ErrNoBodies) {
			in.Role, in.Kind, err = RoleIndex, KindIndex, nil
		}
		return err
	})
}

func (l *lister) checkFileTable(in *Input, files *tablefile.FileReader) error {
	if !files.NamesSites() {
		return errors.New("its URLs are those of pages, so its texts are not taken for robots.txt files; " +
			"if they are, call their column robots_txt")
	}
	in.Kind = KindFileTable
	l.timesChecked.Do(func() {
		column := files.UnusedTimes()
		if column != "" && l.request.Options.TimeColumn != tablefile.NoColumn {
			l.Notice(fmt.Sprintf("the rows of %s are taken to be in force at all times; "+
				"if column %s says when each was fetched, name it with --time-column", in.Name, column))
		}
	})
	return nil
}

// seemsFileTable reports whether an input that was given to be audited is a table of robots.txt files.
func (l *lister) seemsFileTable(ctx context.Context, in *Input) (seems bool) {
	options := tablefile.FileOptions{BodyColumn: l.request.Options.BodyColumn, TimeColumn: tablefile.NoColumn}
	// Any fault is reported when the input is read for its URLs.
	_ = in.ReadTable(ctx, l.Client, l.Buffers, func(table *tablefile.SiteTable) error {
		files, err := tablefile.NewFileReader(table, options)
		seems = err == nil && files.NamesSites() && files.HoldsRules()
		return nil
	})
	return seems
}

// adviceOnFileTable says what to do with a table of robots.txt files that was given to be audited.
func adviceOnFileTable(in *Input) string {
	return fmt.Sprintf("%s seems to hold robots.txt files, which are not read from an INPUT; "+
		"to judge by them, give --robots %[1]s", in.Name)
}
