package resolve

import (
	"cmp"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// emitTDMRep adds the last answer of a fetch to the robots stream, as if the first URL had given it.
// A fetch that reached no answer adds nothing, so the earlier file stays in force.
func (r *resolver) emitTDMRep(f *pendingFetch) error {
	if f.current.Fault != "" {
		return nil
	}
	answer := f.current
	answer.URL, answer.Path, answer.Time = f.hops[0].URL, signals.TDMRepPath, f.hops[0].FetchTime
	r.buffer = answer.Append(r.buffer[:0])
	first, _ := weburl.Parse(answer.URL)
	order := record.OrderOf(answer.Time)
	return cmp.Or(r.robots.Add(first.AppendKey(nil), order, r.buffer),
		r.job.LendTDMRep(r.robots, first.Origin, order, r.buffer))
}
