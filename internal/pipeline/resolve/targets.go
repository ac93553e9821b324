package resolve

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A recordKey tells a record from the others of its input, without the use of an offset.
type recordKey struct {
	url        string
	order      uint64
	id, digest record.Hash
	recordType ingest.RecordType
	status     int
}

func recordKeyOf(c *record.Capture) recordKey {
	key := recordKey{url: c.URL, id: c.ID, digest: c.Digest, recordType: c.Type, status: c.Status}
	if c.ID == 0 { // A record with an ID needs no time, and the scan may have corrected its time.
		key.order = record.OrderOf(c.Time)
	}
	return key
}

// A target is a record to read again, and the fetches that wait for it.
type target struct {
	capture record.Capture
	fetches []*pendingFetch // is nil once the record has been met
	// archive is where the record's WARC or ARC lies in the input: all of it, or one file of a WACZ.
	// It is empty if the record can be reached only by reading the input from its start.
	archive store.Range
}

// place returns where the record lies in the input.
func (t *target) place() store.Range {
	return store.Range{Offset: t.archive.Offset + t.capture.Offset.Value, Length: t.capture.Length.Value}
}

// A targetReader reads the records of a batch, each once. Those with an offset are read by their
// ranges, in order, so that neighbours share a request. The others take one pass over the input.
type targetReader struct {
	client  *store.Client
	input   *plan.Input
	limits  compression.Limits
	targets []*target
	byKey   map[recordKey]*target
	left    int // how many targets have not been met
	done    chan<- *pendingFetch
}

func newTargetReader(client *store.Client, input *plan.Input, batch *rereadBatch) *targetReader {
	r := &targetReader{client: client, input: input, byKey: map[recordKey]*target{}, done: batch.done}
	for _, f := range batch.fetches {
		key := recordKeyOf(&f.current.Capture)
		if r.byKey[key] == nil {
			r.byKey[key] = &target{capture: f.current.Capture}
			r.targets = append(r.targets, r.byKey[key])
		}
		r.byKey[key].fetches = append(r.byKey[key].fetches, f)
	}
	r.left = len(r.targets)
	return r
}

// unmet returns the fetches whose records were not found.
func (r *targetReader) unmet() (fetches []*pendingFetch) {
	for _, t := range r.targets {
		fetches = append(fetches, t.fetches...)
	}
	return fetches
}

func (r *targetReader) readAll(ctx context.Context) error {
	if err := r.locateArchives(ctx); err != nil {
		return err
	}
	placed := slices.DeleteFunc(slices.Clone(r.targets), func(t *target) bool { return t.archive.Length == 0 })
	if len(placed) > 0 {
		if err := r.readPlaced(ctx, placed); err != nil {
			return err
		}
	}
	// A zip may hold two files of one name, so a record that is not at its place there may lie elsewhere.
	needsPass := func(t *target) bool { return t.fetches != nil && (t.archive.Length == 0 || t.capture.File != "") }
	if !slices.ContainsFunc(r.targets, needsPass) {
		return nil
	}
	object, err := r.client.OpenPart(ctx, r.input.Entry, store.Range{})
	if err != nil {
		return err
	}
	defer object.Close() //nolint:errcheck // only read
	err = r.read(ctx, object, ingest.Piece{}, false)
	return cmp.Or(object.Verify(), err)
}

// locateArchives sets the archive of each target that has an offset in one.
func (r *targetReader) locateArchives(ctx context.Context) error {
	var stored map[string]store.Range
	if slices.ContainsFunc(r.targets, func(t *target) bool { return t.capture.Offset.Valid && t.capture.File != "" }) {
		object, err := r.client.OpenRanges(ctx, r.input.Entry, nil)
		if err != nil {
			return err
		}
		defer object.Close() //nolint:errcheck // only read
		stored = storedFiles(object, store.Range{Length: object.Size()}, r.input.Name, r.innerFiles())
	}
	for _, t := range r.targets {
		switch {
		case !t.capture.Offset.Valid:
		case t.capture.File == "":
			t.archive = store.Range{Length: math.MaxInt64}
		default:
			t.archive = stored[t.capture.File]
		}
	}
	return nil
}

// innerFiles returns the names of the files of a WACZ that hold targets.
func (r *targetReader) innerFiles() (names []string) {
	for _, t := range r.targets {
		names = append(names, t.capture.File)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *targetReader) readPlaced(ctx context.Context, targets []*target) error {
	slices.SortStableFunc(targets, func(a, b *target) int { return cmp.Compare(a.place().Offset, b.place().Offset) })
	ranges := make([]store.Range, len(targets))
	for i, t := range targets {
		ranges[i] = t.place()
	}
	object, err := r.client.OpenRanges(ctx, r.input.Entry, ranges)
	if err != nil {
		return err
	}
	defer object.Close() //nolint:errcheck // only read
	for i := 0; err == nil && i < len(targets); i++ {
		err = r.readTarget(ctx, object, targets[i])
	}
	return cmp.Or(object.Verify(), err)
}

// readTarget reads one record at its offset. It first shows the reader an archive that ends with the
// record, so that nothing beyond is requested. Whether a damaged or segmented record is whole depends
// on what follows it, so such a record is read again with the rest of the archive in view.
func (r *targetReader) readTarget(ctx context.Context, object store.Object, t *target) error {
	offset, length := t.capture.Offset.Value, t.capture.Length
	piece := ingest.Piece{From: offset, To: offset + 1, Exact: true}
	if t.fetches != nil && length.Valid && !t.capture.Cut {
		err := r.read(ctx, io.NewSectionReader(object, t.archive.Offset, offset+length.Value), piece, true)
		if err != nil && !errors.Is(err, ingest.ErrNotInput) {
			return err
		}
	}
	if t.fetches == nil {
		return nil
	}
	size := t.archive.Length
	if object.Size() >= 0 {
		size = min(size, object.Size())
	}
	return r.read(ctx, io.NewSectionReader(object, t.archive.Offset, size), piece, false)
}

// read completes the targets that it meets in a piece of source. With intactOnly, it stops at the first fault.
func (r *targetReader) read(ctx context.Context, source io.Reader, piece ingest.Piece, intactOnly bool) error {
	keepBody := func(c *ingest.Capture, _ []byte, payload io.Reader) any {
		if r.targetOf(c) == nil {
			return nil
		}
		return record.ReadBody(payload)
	}
	reader := ingest.NewReader(source, ingest.Options{
		Name: r.input.Name, Piece: piece, Keep: keepBody, MaxWindow: r.limits.MaxWindow, Reserve: r.limits.Reserve,
	})
	defer reader.Close() //nolint:errcheck // only read
	for r.left > 0 && ctx.Err() == nil {
		c, err := reader.Next()
		isDamage := errors.As(err, new(*ingest.Damage))
		switch {
		case err == io.EOF: //nolint:errorlint // an error that wraps it is no clean end
			return nil
		case intactOnly && (isDamage || err == nil && c.BodyFault != 0):
			return nil
		case isDamage:
			continue // The scan has reported it.
		case err != nil:
			return err
		}
		if err := r.complete(ctx, c); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// targetOf returns the target that c is, or nil if it is none or has been met already.
func (r *targetReader) targetOf(c *ingest.Capture) *target {
	var kept record.Capture
	kept.Keep(c, record.Identity{}, r.input.Name, new(weburl.Parser))
	if t := r.byKey[recordKeyOf(&kept)]; t != nil && t.fetches != nil {
		return t
	}
	return nil
}

// complete gives the capture to the fetches that wait for it.
func (r *targetReader) complete(ctx context.Context, c *ingest.Capture) error {
	t := r.targetOf(c)
	if t == nil {
		return nil
	}
	fetches := t.fetches
	t.fetches = nil
	r.left--
	body, _ := c.Kept.([]byte)
	for _, f := range fetches {
		f.current = record.ExchangeOf(f.current.Capture, c, body)
		f.current.HasBody = true // even if there was none to keep, so that it is not read yet again
		if err := send(ctx, r.done, f); err != nil {
			return err
		}
	}
	return nil
}
