package evaluate

import (
	"bytes"
	"cmp"
	"context"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// LeastMemory is what a task needs, mostly for its table writers.
const LeastMemory = 96 << 20

// A visitor makes something of each origin of a range, in turn.
type visitor interface {
	// fetch is called as each fetch is loaded. It is valid only during the call.
	fetch(s *site, f *record.Fetch, v *version, isNewVersion bool) error
	// capture is given the marks that are about the capture, and perhaps others.
	capture(s *site, c *record.Capture, marks []record.Mark) error
	end(s *site) error
}

// A stream is a cursor that is looked at before it is moved.
type stream struct {
	*spill.Cursor
	more bool
}

func openStream(ctx context.Context, job *work.Job, runs []spill.Run, keys spill.Range, memory int64) (*stream, error) {
	cursor, err := spill.Merge(job.RunReader(ctx), runs, keys, job.Limits(memory))
	if err != nil {
		return nil, err
	}
	return &stream{cursor, cursor.Next()}, nil
}

func (s *stream) isAt(origin []byte) bool { return s.more && bytes.Equal(s.Record().Group, origin) }

// walk shows the visitor every origin in the range of a task.
func walk(ctx context.Context, job *work.Job, resolved *resolve.Result, number int, memory int64, v visitor) error {
	keys := resolved.Range(number)
	robots, err := openStream(ctx, job, resolved.Robots, keys, memory/8)
	if err != nil {
		return err
	}
	defer robots.Close()
	captures, err := openStream(ctx, job, resolved.Captures, keys, memory/4)
	if err != nil {
		return err
	}
	defer captures.Close()

	s := newSite(job, resolved.Agents, memory)
	defer s.close()
	var origin []byte
	for err == nil && (robots.more || captures.more) {
		next := robots
		if !robots.more || (captures.more && bytes.Compare(captures.Record().Group, robots.Record().Group) < 0) {
			next = captures
		}
		origin = append(origin[:0], next.Record().Group...)
		s.reset(origin)
		err = cmp.Or(walkOrigin(ctx, s, origin, robots, captures, v), s.bodies.err, robots.Err(), captures.Err())
	}
	return cmp.Or(err, robots.Err(), captures.Err())
}

func walkOrigin(ctx context.Context, s *site, origin []byte, robots, captures *stream, v visitor) error {
	for ; robots.isAt(origin); robots.more = robots.Next() {
		if err := s.load(robots.Record().Value, v); err != nil {
			return err
		}
	}
	s.startTimeline()

	var c record.Capture
	var marks []record.Mark
	var marksOrder uint64
	visited := len(s.fetches) > 0
	for ; captures.isAt(origin); captures.more = captures.Next() {
		r := captures.Record()
		isMark := record.KindOf(r.Value) == record.KindMark
		if r.Order > marksOrder+1 || (isMark && r.Order != marksOrder) {
			marks = marks[:0]
		}
		if isMark {
			marks, marksOrder = addMark(marks, record.DecodeMark(r.Value)), r.Order
			continue
		}
		c.Decode(r.Value, record.Key{Origin: s.name, Order: r.Order})
		visited = true
		if err := cmp.Or(ctx.Err(), v.capture(s, &c, marks)); err != nil {
			return err
		}
	}
	if !visited {
		return nil // the origin holds only records that were kept in case a redirect led there
	}
	return v.end(s)
}

// addMark drops repeats: any number of sites may redirect to one capture.
func addMark(marks []record.Mark, mark record.Mark) []record.Mark {
	for _, other := range marks {
		if other.URL == mark.URL && other.Time.Equal(mark.Time) {
			return marks
		}
	}
	return append(marks, mark)
}
