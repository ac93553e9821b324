package resolve

import (
	"cmp"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// originKey returns the key of a URL's origin, which is valid until the next lookup or call.
func (r *resolver) originKey(url string) []byte {
	u, _ := weburl.Parse(url)
	r.origin = u.AppendKey(r.origin[:0])
	return r.origin
}

// emitFetch adds a finished fetch to the robots stream, under the origin that it began at.
func (r *resolver) emitFetch(f *pendingFetch) error {
	if f.isOfTDMRep {
		return r.emitTDMRep(f)
	}
	var first record.Capture
	first.Decode(f.first, record.Key{})
	fetch := record.FetchOf(&first, f.hops, &f.current, r.job.InputName)
	if err := r.bodies.Share(f.current.Identity, &fetch); err != nil {
		return err
	}
	r.buffer = fetch.Append(r.buffer[:0])
	return cmp.Or(r.robots.Add(r.originKey(first.URL), fetch.Order(), r.buffer), r.emitSibling(first.URL, &fetch))
}

func (r *resolver) emitSibling(url string, f *record.Fetch) error {
	if r.siblings == nil {
		return nil
	}
	u, _ := weburl.Parse(url)
	return r.siblings.Write(u.Origin, f)
}

// emitHop makes the capture that a redirect led to exempt. One of /robots.txt is exempt by its path alone.
// Only robots.txt exempts its targets, so that --signals changes no verdict.
func (r *resolver) emitHop(f *pendingFetch, target *record.Exchange) error {
	if target.IsRobots() || f.isOfTDMRep {
		return nil
	}
	hop := record.Hop{URL: target.URL, Time: target.Time}
	r.buffer = hop.Append(r.buffer[:0])
	return r.captures.Add(r.originKey(hop.URL), hop.Order(), r.buffer)
}

// emitUnanswered makes a capture of a request that has no response in any input.
func (r *resolver) emitUnanswered(request *record.Exchange) error {
	r.written.Unanswered[request.Input]++
	origin, order := r.originKey(request.URL), record.OrderOf(request.Time)
	if request.CanBeHop() {
		request.HasExchange = true
		request.Fault = r.faultOfUnanswered(request)
		r.buffer = request.Append(r.buffer[:0])
		err := cmp.Or(r.robots.Add(origin, order, r.buffer), r.answers.Add(origin, order, r.buffer))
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
	return r.captures.Add(origin, order, r.buffer)
}

// faultOfUnanswered tells an outage from a response that may only be missing from the inputs.
func (r *resolver) faultOfUnanswered(request *record.Exchange) analyze.Fault {
	namesResponse := request.ConcurrentTo != 0
	switch {
	case r.Lost[request.Input]:
		return analyze.FaultLostRecord
	case request.AtFileEdge || namesResponse:
		return analyze.FaultUnresolved
	}
	return analyze.FaultNoResponse
}
