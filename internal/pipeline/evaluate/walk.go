package evaluate

import (
	"cmp"
	"context"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/scan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/sitelist"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// LeastMemory is what a task needs, mostly for its table writers.
const LeastMemory = 96 << 20

// A visitor is shown each origin of a range in turn: its fetches, its captures, and its end.
// What it is shown is valid only during the call.
type visitor interface {
	fetch(o *origin, f *record.Fetch, isNewVersion bool) error
	// capture is called once the capture has been judged.
	capture(o *origin, c *capture) error
	end(o *origin) error
	// judging adjusts the plan's options to the visitor's purpose.
	judging(analyze.Options) analyze.Options
}

// A walker reads the two streams of one range side by side.
type walker struct {
	robots, captures *work.StreamReader
	origin           *origin
	reader           captureReader
	visitor          visitor
	// needsCaptures says that an origin with no captures is left out, unless siblingHosts has its host.
	needsCaptures bool
	siblingHosts  *scan.HostSet // the hosts with captures, where --match may cite their other origins
	sites         *sitelist.Set
	// isByPath says that an origin's captures are sorted by path, and sortLimits are for sorting them by time.
	isByPath   bool
	sortLimits spill.Limits
}

// walk shows the visitor every origin in the range of a task.
func walk(
	ctx context.Context, job *work.Job, resolved *resolve.Result, number int, memory int64, v visitor,
) (costs DefaultCosts, _ error) {
	sites, err := job.Sites(ctx)
	if err != nil {
		return costs, err
	}
	keys := resolved.Range(number)
	robots, err := job.OpenStream(ctx, resolved.Robots, keys, memory/8)
	if err != nil {
		return costs, err
	}
	defer robots.Close()
	captures, err := job.OpenStream(ctx, resolved.Captures, keys, memory/4)
	if err != nil {
		return costs, err
	}
	defer captures.Close()

	w := &walker{
		robots: robots, captures: captures, visitor: v,
		sites: sites, needsCaptures: job.Plan.NeedsCaptures(),
		isByPath: job.Plan.Options.DropReserved, sortLimits: job.Limits(memory / 16),
		origin: newOrigin(job, resolved, v.judging(job.Plan.Judging()), memory),
	}
	o := w.origin
	o.shared = sharedBodies{read: job.SpillReader(ctx), limit: memory / 32}
	defer o.bodies.Close()
	defer o.siblings.close()
	o.siblings.open = func(from []byte) (*work.StreamReader, error) {
		return job.OpenStream(ctx, resolved.Siblings, spill.Range{From: from, To: keys.To}, memory/16)
	}
	if w.needsCaptures && o.match != "" {
		if w.siblingHosts, err = scan.OpenHostSet(ctx, job, resolved.Hosts, keys, memory/32); err != nil {
			return costs, err
		}
		defer w.siblingHosts.Close()
	}
	var key []byte
	for err == nil && (robots.More() || captures.More()) {
		next, _ := work.LowestKey(robots, captures)
		key = append(key[:0], next...)
		err = cmp.Or(w.walkOrigin(ctx, key), w.err())
	}
	return o.costs, cmp.Or(err, w.err())
}

// err returns a failure that the call which met it could not return.
func (w *walker) err() error {
	o := w.origin
	err := cmp.Or(o.shared.err, o.bodies.Err(), o.siblings.err, o.siblings.bodies.Err(), w.robots.Err(), w.captures.Err())
	if err == nil && w.siblingHosts != nil {
		return w.siblingHosts.Err()
	}
	return err
}

// isLeftOut reports whether --sites or --crawler leaves the current origin out.
func (w *walker) isLeftOut() bool {
	o := w.origin
	if !w.sites.Covers(o.Origin) {
		return true
	}
	return w.needsCaptures && !o.hasCaptures && (w.siblingHosts == nil || !w.siblingHosts.Has(o.Origin))
}

func (w *walker) walkOrigin(ctx context.Context, key []byte) error {
	o := w.origin
	o.reset(key)
	w.reader.reset()
	for w.captures.IsAt(key) && record.KindOf(w.captures.Record().Value) != record.KindCapture {
		w.reader.read(w.captures.Record(), o.name)
		w.captures.Advance()
	}
	o.hasCaptures = w.captures.IsAt(key)
	if w.isLeftOut() {
		w.robots.Skip(key)
		w.captures.Skip(key)
		return ctx.Err()
	}
	for ; w.robots.IsAt(key); w.robots.Advance() {
		if err := o.load(w.robots.Record().Value, w.visitor); err != nil {
			return err
		}
	}
	o.startJudging()
	if err := w.judgeCaptures(ctx, key); err != nil {
		return err
	}
	if !o.hasCaptures && len(o.fetches) == 0 {
		return nil // the origin holds only records that were kept in case a redirect led there
	}
	return w.visitor.end(o)
}

func (w *walker) judgeCaptures(ctx context.Context, key []byte) error {
	if w.needsTimeOrder() {
		return w.judgeInTimeOrder(ctx, key)
	}
	return w.eachCapture(ctx, key, w.judge)
}

// eachCapture visits the current origin's captures, in the order of the stream.
func (w *walker) eachCapture(ctx context.Context, key []byte, visit func(*capture) error) error {
	for ; w.captures.IsAt(key); w.captures.Advance() {
		c := w.reader.read(w.captures.Record(), w.origin.name)
		if c == nil {
			continue
		}
		if err := cmp.Or(ctx.Err(), visit(c)); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) judge(c *capture) error {
	w.origin.judge(c)
	return w.visitor.capture(w.origin, c)
}
