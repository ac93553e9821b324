package plan

import (
	"cmp"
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
		SiteColumn: o.Columns[robotsSite], BodyColumn: o.BodyColumn, StatusColumn: o.Columns[robotsStatus],
		TimeColumn: cmp.Or(o.Columns[robotsTime], o.TimeColumn), DateOrder: o.DateOrder, Quoting: o.Quoting,
		TimeColumnShared: hasInputs && o.Columns[robotsTime] == "",
	}
}

// classify marks a source as a table of files or as an index, or fails.
func (l *lister) classify(ctx context.Context, in *Input) error {
	options := fileOptions(l.request.Options, len(l.request.Inputs) > 0)
	return in.ReadTable(ctx, l.Client, l.Buffers, options, func(table *tablefile.SiteTable) error {
		files, err := tablefile.NewFileReader(table, options)
		if err == nil {
			return checkFileTable(in, files)
		}
		if _, isIndex := tablefile.NewIndexReader(table); isIndex && errors.Is(err, tablefile.ErrNoBodies) {
			in.Role, in.Kind, err = RoleIndex, KindIndex, nil
		}
		return err
	})
}

func checkFileTable(in *Input, files *tablefile.FileReader) error {
	if !files.NamesSites() {
		return errors.New("its URLs are those of pages, so its texts are not taken for robots.txt files; " +
			"if they are, call their column robots_txt")
	}
	in.Kind = KindFileTable
	return nil
}

// seemsFileTable reports whether an input that was given to be audited is a table of robots.txt files.
func (l *lister) seemsFileTable(ctx context.Context, in *Input) (seems bool) {
	options := tablefile.FileOptions{BodyColumn: l.request.Options.BodyColumn, TimeColumn: tablefile.NoColumn}
	// Any fault is reported when the input is read for its URLs.
	_ = in.ReadTable(ctx, l.Client, l.Buffers, options, func(table *tablefile.SiteTable) error {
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
