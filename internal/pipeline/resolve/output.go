package resolve

import (
	"cmp"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// keyBytes is room for a usual key.
const keyBytes = 64

func originKey(url string) []byte {
	u, _ := weburl.Parse(url)
	return u.AppendKey(make([]byte, 0, keyBytes))
}

// emitFetch adds a finished fetch to the robots stream, under the origin that it began at.
func (r *resolver) emitFetch(f *pendingFetch) error {
	if f.isOfTDMRep() {
		return r.emitTDMRep(f)
	}
	fetch := record.FetchOf(&f.first, f.hops, &f.current, r.job.InputName)
	if err := r.bodies.Share(f.current.Identity, &fetch); err != nil {
		return err
	}
	r.buffer = fetch.Append(r.buffer[:0])
	return cmp.Or(r.newRobots.Add(originKey(f.first.URL), fetch.Order(), r.buffer), r.emitSibling(f.first.URL, &fetch))
}

func (r *resolver) emitSibling(url string, f *record.Fetch) error {
	if r.newSiblings == nil {
		return nil
	}
	u, _ := weburl.Parse(url)
	return r.newSiblings.Write(u.Origin, f)
}

// emitHop makes the capture that a redirect led to exempt. One of /robots.txt is exempt by its path alone.
// Only robots.txt exempts its targets, so that --signals changes no verdict.
func (r *resolver) emitHop(f *pendingFetch, target *record.Exchange) error {
	if target.IsRobots() || f.isOfTDMRep() {
		return nil
	}
	hop := record.Hop{URL: target.URL, Time: target.Time}
	r.buffer = hop.Append(r.buffer[:0])
	return r.newCaptures.Add(originKey(hop.URL), hop.Order(), r.buffer)
}

// emitUnanswered makes a capture of a request that has no response in any input.
func (r *resolver) emitUnanswered(request *record.Exchange) error {
	r.unanswered[request.Input]++
	origin, order := originKey(request.URL), record.OrderOf(request.Time)
	if request.CanBeHop() {
		request.HasExchange = true
		request.Fault = r.faultOfUnanswered(request)
		r.buffer = request.Append(r.buffer[:0])
		err := r.newRobots.Add(origin, order, r.buffer)
		if err == nil && request.IsRobots() {
			err = r.emitSibling(request.URL, new(request.AsFetch(r.job.InputName)))
		}
		if err != nil {
			return err
		}
	}
	if r.job.Plan.Inputs[request.Input].Role != plan.RoleAudit || !r.job.Plan.Audits(request.Client) {
		return nil
	}
	r.buffer = request.Capture.Append(r.buffer[:0], record.Key{})
	return r.newCaptures.Add(origin, order, r.buffer)
}

// faultOfUnanswered tells an outage from a response that may only be missing from the inputs.
func (r *resolver) faultOfUnanswered(request *record.Exchange) analyze.Fault {
	namesResponse := request.ConcurrentTo != 0
	switch {
	case r.inputs[request.Input].Lost:
		return analyze.FaultLostRecord
	case request.AtFileEdge || namesResponse:
		return analyze.FaultUnresolved
	}
	return analyze.FaultNoResponse
}
