package evaluate

import (
	"cmp"
	"context"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/sitelist"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// An output is what run or filter makes of each origin: of its fetches, its captures, and its end.
// What it is shown is valid only during the call.
type output interface {
	fetch(o *origin, f *record.Fetch, isNewVersion bool) error
	// capture is called once the capture has been judged.
	capture(o *origin, c *capture) error
	end(o *origin) error
	// judging adjusts the plan's options to the output's purpose.
	judging(analyze.Options) analyze.Options
}

// An originVisitor is the Visitor of run and filter. It judges each origin's captures for their output.
type originVisitor struct {
	origin *origin
	output output
	reader captureReader
	batch  [batchCaptures]capture
	named  NamedFiles
	// These are reused for every record.
	exchange record.Exchange
	fetch    record.Fetch

	// needsCaptures says that an origin with no captures is left out, unless siblingHosts has its host.
	needsCaptures bool
	siblingHosts  *scan.HostSet // the hosts with captures, where --match may cite their other origins
	sites         *sitelist.Set
	// isByPath says that an origin's captures are sorted by path, and sortLimits are for sorting them by time.
	isByPath   bool
	sortLimits spill.Limits
}

// judgeRange shows the output every origin in the range of a task, and marks the named files that judge.
func judgeRange(
	ctx context.Context, job *work.Job, resolved *resolve.Result, number int, memory int64,
	out output, named NamedFiles,
) (err error) {
	keys := resolved.Range(number)
	o := &origin{
		names: job.InputName, resolved: resolved, options: out.judging(job.Plan.Judging()),
		signals: job.Plan.Options.Signals, match: job.Plan.Options.Match,
		loader: NewLoader(ctx, job, resolved, memory/16), siblings: newSiblings(ctx, job, resolved, keys, memory),
		agents: newAgentList(resolved, len(job.Plan.Agents) > 0), senders: senders{resolved: resolved},
	}
	defer o.loader.Close()
	defer o.siblings.close()
	v := &originVisitor{
		origin: o, output: out, named: named, needsCaptures: job.Plan.NeedsCaptures(),
		isByPath: job.Plan.Needs.EveryRow, sortLimits: job.Limits(memory / 16),
	}
	if v.sites, err = job.Sites(ctx); err != nil {
		return err
	}
	if v.needsCaptures && o.match != "" {
		if v.siblingHosts, err = scan.OpenHostSet(ctx, job, resolved.Hosts, keys, memory/32); err != nil {
			return err
		}
		defer v.siblingHosts.Close()
	}
	walk := Walk{Keys: keys, Fetches: resolved.Robots, Rows: resolved.Captures, Loader: o.loader, Memory: memory}
	if err = walk.Visit(ctx, job, v); err == nil && v.siblingHosts != nil {
		err = v.siblingHosts.Err()
	}
	return err
}

// Begin reports false for an origin that --sites or --crawler leaves out.
func (v *originVisitor) Begin(key []byte, captures *work.StreamReader) bool {
	o := v.origin
	o.reset(key)
	v.reader.reset()
	for captures.IsAt(key) && record.KindOf(captures.Record().Value) != record.KindCapture {
		v.reader.read(nil, captures.Record(), o.name)
		captures.Advance()
	}
	o.hasCaptures = captures.IsAt(key)
	if !v.sites.Covers(o.Origin) {
		return false
	}
	return !v.needsCaptures || o.hasCaptures || (v.siblingHosts != nil && v.siblingHosts.Has(o.Origin))
}

func (v *originVisitor) Load(value []byte) error {
	if record.KindOf(value) == record.KindFetch {
		v.fetch = record.DecodeFetch(value)
		return v.addFetch(&v.fetch)
	}
	o, e := v.origin, &v.exchange
	e.DecodeWhole(value)
	if e.IsRobots() && e.IsFinal() { // The resolve stage has followed the others.
		v.fetch = e.AsFetch(o.names)
		return v.addFetch(&v.fetch)
	}
	if e.Path == signals.TDMRepPath && o.signals {
		o.addTDMFile(e)
	}
	return nil
}

func (v *originVisitor) addFetch(f *record.Fetch) error {
	o := v.origin
	if f.AnyScheme && o.Scheme == "http" && !o.hasCaptures {
		return nil // A bare host is one site, and its https origin stands for it.
	}
	isAdded, isNewVersion := o.loader.Add(&o.History, o.name, f)
	if !isAdded {
		return nil
	}
	o.knowsClients = o.knowsClients || f.Client != ""
	if isNewVersion && o.hasCaptures {
		o.agents.split(f.Rules)
	}
	return v.output.fetch(o, f, isNewVersion)
}

func (v *originVisitor) End(ctx context.Context, key []byte, captures *work.StreamReader) (err error) {
	o := v.origin
	if !o.hasCaptures && len(o.Fetches) == 0 {
		return nil // The origin holds only records that were kept in case a redirect led there.
	}
	o.startJudging()
	if v.needsTimeOrder() {
		err = v.judgeInTimeOrder(ctx, key, captures)
	} else {
		err = v.eachBatch(ctx, key, captures, v.judge)
	}
	if err != nil {
		return err
	}
	return cmp.Or(v.output.end(o), o.siblings.err, o.siblings.loader.err())
}

// batchCaptures is how many captures take each step together. All that is done for one is more code than the CPU's
// caches hold, and in a short loop the CPU can also wait for the lookups of several at once.
const batchCaptures = 32

// eachBatch visits the current origin's captures, in the order of the stream.
func (v *originVisitor) eachBatch(
	ctx context.Context, key []byte, captures *work.StreamReader, visit func([]capture) error,
) error {
	for captures.IsAt(key) {
		count := 0
		for ; count < len(v.batch) && captures.IsAt(key); captures.Advance() {
			if v.reader.read(&v.batch[count], captures.Record(), v.origin.name) {
				count++
			}
		}
		if err := cmp.Or(ctx.Err(), visit(v.batch[:count])); err != nil {
			return err
		}
	}
	return nil
}

func (v *originVisitor) judge(batch []capture) error {
	v.origin.identify(batch)
	for i := range batch {
		v.origin.judge(&batch[i])
	}
	for i := range batch {
		v.origin.agents.turnTo(&batch[i])
		v.named.note(v.origin)
		if err := v.output.capture(v.origin, &batch[i]); err != nil {
			return err
		}
	}
	return nil
}
