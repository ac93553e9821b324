package plan

import (
	"context"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/store"
)

// addIndexBases finds what the paths of each index are relative to.
func (l *lister) addIndexBases(ctx context.Context) error {
	for i := range l.inputs {
		if in := &l.inputs[i]; in.Kind == KindIndex {
			base, err := l.baseOf(ctx, in)
			if err != nil {
				return err
			}
			in.Base, in.BaseName = absolute(base), store.Redact(base)
		}
	}
	return nil
}

// Index returns the input that the index task with that number searches.
func (p *Plan) Index(number int) *Input { return &p.Inputs[p.Indexes[number]] }

// WithArchives returns a copy of the plan that has the archives that its indexes lead to. They are shared among the
// last scan tasks, of which the plan has kept one free for each index. An archive that is an input already is read
// whole, and so is left out.
func (p *Plan) WithArchives(archives []Input) *Plan {
	isInput := map[string]bool{}
	for _, in := range p.Inputs {
		isInput[canonicalAddress(in.Entry.Address)] = true
	}
	archives = slices.DeleteFunc(archives, func(in Input) bool { return isInput[canonicalAddress(in.Entry.Address)] })

	whole := *p
	whole.Inputs, whole.ScanEnds = slices.Concat(p.Inputs, archives), slices.Clone(p.ScanEnds)
	free := whole.ScanEnds[len(p.ScanEnds)-p.freeScanTasks():]
	for i := range free {
		free[i] += len(archives) * (i + 1) / len(free)
	}
	return &whole
}

func (p *Plan) freeScanTasks() int { return min(len(p.Indexes), maxScanTasks) }
