package corpus

import (
	"io"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
)

// splitSamples copies the members of a WebDataset. A sample's image may come before its .json, so all samples are
// decided in one pass, and copied in another.
func splitSamples(rows *decider, src io.Reader, kept, removed io.Writer, limits compression.Limits) error {
	var decided decisionLog
	rows.decide = decided.record(rows.decide)
	if err := rows.each(nil); err != nil {
		return err
	}
	if err := rewind(src); err != nil {
		return err
	}
	copier, err := newStretchCopier(rows.ctx, src, kept, removed, true, limits)
	if err != nil {
		return err
	}
	samples := rows.table.Samples()
	for _, group := range samples.Groups {
		to := ToKept
		switch {
		case group.IsGlobal:
			to = ToBoth
		case group.Row >= 0 && decided.removes(group.Row),
			group.Row < 0 && slices.ContainsFunc(samples.RowsOfKey[group.Key], decided.removes):
			to = ToRemoved
		}
		if err := copier.copyUpTo(group.End, to); err != nil {
			return endedEarly(err)
		}
	}
	for i := range copier.outputs {
		if err := copier.outputs[i].write(make([]byte, 2*tablefile.TarBlock)); err != nil { // These end a tar file.
			return err
		}
	}
	return copier.close()
}
