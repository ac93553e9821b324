package history

import (
	"fmt"
	"iter"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// Tables reads an audit by origin. The rows whose URL cannot be read have the zero Origin.
type Tables struct{ *report.Folder }

// Judging returns how the audit was judged. It also makes sure that the manifest names an agent.
func (t Tables) Judging() (analyze.Options, error) {
	judging, err := plan.JudgingOf(t.Manifest.Options)
	if err != nil || len(t.Manifest.Agents) == 0 {
		return judging, t.Damaged("its manifest names no agent, or has options that this robotsaudit does not know")
	}
	return judging, nil
}

// RowsOf yields the origin's rows that meet the conditions.
func RowsOf[Row any](
	t Tables, table report.Table[Row], origin weburl.Origin, where ...report.Equal,
) iter.Seq2[*Row, error] {
	part, ok := t.PartOf(table.Name(), NameOf(origin))
	isRequired := table.Name() != report.Rules.Name() && t.Manifest.Command == plan.CommandRun
	switch {
	case len(t.Parts(table.Name())) == 0 && isRequired:
		return func(yield func(*Row, error) bool) {
			yield(nil, t.Damaged("its manifest lists no %s table", table.Name()))
		}
	case !ok, origin.Host == "" && !t.hasUnreadableURLs(table.Name()):
		return func(func(*Row, error) bool) {}
	}
	ofOrigin := report.Equal{Column: "origin", Value: NameOf(origin)}
	return table.ReadPart(t.Folder, part, append([]report.Equal{ofOrigin}, where...)...)
}

func (t Tables) hasUnreadableURLs(table string) bool {
	return table == report.URLs.Name() && t.Manifest.Totals.UnknownReasons[string(analyze.ReasonBadURL)] > 0
}

// Damaged returns the error for tables that match the manifest, but not one another.
func (t Tables) Damaged(format string, args ...any) error {
	return fmt.Errorf("%s is damaged: %s; restore it from a copy, or repeat the audit with --overwrite",
		t.Name, fmt.Sprintf(format, args...))
}

// OriginOf returns the origin of a URL, or the zero Origin.
func OriginOf(url string) weburl.Origin {
	u, _ := weburl.Parse(url)
	return u.Origin
}

// NameOf returns the value of the origin column.
func NameOf(origin weburl.Origin) string {
	if origin.Host == "" {
		return ""
	}
	return origin.String()
}

// KeyOf returns the key by which the tables sort the origin of a URL.
func KeyOf(url string) string { return string(OriginOf(url).AppendKey(nil)) }
