package evaluate

import (
	"cmp"
	"context"

	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// In a filter, an origin's rows are sorted by path, so that each comes just after the archived
// copies of its page. In that order they ask for versions of robots.txt at random, and if the parsed
// files do not all fit in memory, nearly every row has one parsed again. So the rows of an origin with
// several versions are sorted by time before they are judged, and each takes its page's copies along.

// maxCarriedCopies keeps the sort small. A row whose page has more copies is judged where it stands.
const maxCarriedCopies = 16

// needsTimeOrder reports whether the current origin's rows should be sorted again.
func (v *originVisitor) needsTimeOrder() bool {
	return v.isByPath && (v.origin.loader.bodies.MayParseAgain() || v.origin.siblings.loader.bodies.MayParseAgain())
}

func (v *originVisitor) judgeInTimeOrder(ctx context.Context, key []byte, captures *work.StreamReader) error {
	rows := spill.NewScratch(v.sortLimits)
	defer rows.Close()
	var value record.Encoder
	err := v.eachBatch(ctx, key, captures, func(batch []capture) (err error) {
		for i := 0; i < len(batch) && err == nil; i++ {
			if c := &batch[i]; len(c.pageCopies) > maxCarriedCopies {
				err = v.judge(batch[i : i+1])
			} else {
				value = appendRow(value[:0], c)
				err = rows.Add(nil, record.OrderOf(c.Time), value)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	sorted, err := spill.Sorted(rows)
	if err != nil {
		return err
	}
	defer sorted.Close()
	var reader captureReader
	for sorted.Next() {
		reader.readRow(&v.batch[0], record.NewDecoder(sorted.Record().Value))
		if err := cmp.Or(ctx.Err(), v.judge(v.batch[:1])); err != nil {
			return err
		}
	}
	return sorted.Err()
}

// appendRow appends a capture's record, with what the records before it said of it.
func appendRow(e record.Encoder, c *capture) record.Encoder {
	e = e.Uint(c.order).Bytes(c.Append(nil, record.Key{})).Flags(c.judged.IsHop)
	for _, declared := range c.pageCopies {
		page := record.Page{Time: declared.Time, Statements: declared.Statements(c.Path)}
		e = e.Bytes(page.Append(nil))
	}
	return e
}

// readRow sets c to the capture that appendRow was given.
func (r *captureReader) readRow(c *capture, d record.Decoder) {
	r.reset()
	r.read(c, &spill.Record{Order: d.Uint(), Value: d.Bytes()}, "")
	d.Flags(&c.judged.IsHop)
	for d.More() {
		r.addPage(record.DecodePage(d.Bytes()), r.pagesOrder)
	}
	c.pageCopies = r.pages
}
