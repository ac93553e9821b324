package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/robotsaudit/robotsaudit/ingest/internal/field"
	"github.com/robotsaudit/robotsaudit/ingest/internal/httpmsg"
	"github.com/robotsaudit/robotsaudit/ingest/internal/record"
	"github.com/robotsaudit/robotsaudit/ingest/internal/stream"
	"github.com/robotsaudit/robotsaudit/internal/problem"
)

// An archive reads one WARC or ARC file, or a piece of it.
//
// A record is not returned as soon as it is read. It first waits in a queue, until the checksum that
// covers it has passed and until the records that it could be paired with have been read. If the
// checksum fails, the record is taken out of the queue and reported as lost. Damage goes through the
// same queue, so that everything comes out in file order.
type archive struct {
	*buffers
	opts   Options
	counts *Counts
	format *record.Format

	// group numbers the current group: a series of records with the same web target. Records with
	// no web target, such as warcinfo, do not end a group.
	group int64
	// cut is where the piece ends, unless the records after it turn out to belong with those before. It may be nil.
	cut *cut

	info, startInfo *ArchiveInfo // in force now, and at the start of the piece
	infoEnd         int64        // the position at which the record of info ends, or 0 if it lies before the piece
	userAgent       string       // of the last request, which the next is likely to share

	numbered int64  // counts the records and losses so far
	watched  Record // is the current record, if there is a Watcher

	failedZipCheck bool  // the archive lies in a WACZ and does not match the zip's checksum
	start, end     int64 // the offsets between which the piece was read
	endsFile       bool  // reading stopped at the end of the file, and not just of the piece
	err            error // what next returns once the queue is empty
}

// buffers holds the memory that one archive leaves to the next.
type buffers struct {
	s            *stream.Stream
	records      record.Reader
	queue        queue
	target       []byte // of the current group
	passedOffset bool   // a web record has started at or after the offset whose boundary is sought
	text         []byte // a capture's strings, end to end, so that one allocation makes them all
	rawHead      []byte // the block up to its payload, with any interim heads
	digest       record.BlockDigest
	isHashing    bool // the current block is being checked against digest
	head         httpmsg.Head
	payload      countingPayload
}

var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

// newArchive returns a reader of the records in s. zipErr is set if s is a WACZ whose directory cannot be read.
func newArchive(s *stream.Stream, format *record.Format, opts Options, counts *Counts, zipErr error) *archive {
	w := bufferPool.Get().(*buffers)
	w.s, w.target, w.passedOffset = s, w.target[:0], false
	w.records.Reset(s, format)
	s.Lazy, s.InZip = opts.Skim, zipErr != nil
	opts.Piece.To = cmp.Or(opts.Piece.To, noEnd)
	a := &archive{buffers: w, opts: opts, counts: counts, format: format}
	a.err = a.startPiece(zipErr)
	return a
}

func (a *archive) span() (start, end int64) { return a.start, a.end }

func (a *archive) close() error {
	a.s.Close()
	a.queue.reset()
	bufferPool.Put(a.buffers)
	a.buffers = nil
	return nil
}

func (a *archive) next() (*Capture, error) {
	for {
		a.settleCut()
		if a.queue.isReady(a.s.Checked(), a.err != nil) {
			if c, err := a.popEntry(); c != nil || err != nil {
				return c, err
			}
			continue
		}
		if a.err != nil {
			return nil, a.err
		}
		a.err = a.readNext()
	}
}

// readNext reads one record, or one stretch of damage, into the queue.
func (a *archive) readNext() error {
	held := a.queue.length
	h, err := a.records.Next()
	a.numbered++
	switch {
	case err == nil:
		isBoundary := a.isBoundary(h, a.opts.Piece.To)
		if isBoundary && a.cut == nil {
			a.cut = a.newCut()
			if a.queue.holdsOnlyLinkedPairs() {
				a.endAtCut()
				return io.EOF
			}
		}
		a.counts.Records++
		a.queueRecord(h)
	case a.s.Err() == nil:
		loss, ok := errors.AsType[*record.Loss](err)
		if !ok {
			a.end, a.endsFile = a.s.ReadOffset(), true
			return err
		}
		a.addLoss(loss)
		held = a.queue.length
	}
	if a.failedZipCheck || a.queue.isOverfull(a.s.Checked()) {
		a.releaseUnchecked()
	}
	if err := a.s.Err(); err != nil {
		// The source failed, so the last record is incomplete through no fault of the file.
		a.queue.length, a.cut = min(held, a.queue.length), nil
		return err
	}
	return nil
}

// queueRecord reads the record with header h, and queues its capture or request and its faults.
func (a *archive) queueRecord(h *record.Header) {
	var e *entry
	var check messageCheck
	isInfo := h.IsInfo
	if a.opts.Watcher != nil {
		a.beginWatched(h)
	}
	switch {
	case isInfo:
		a.info = a.readInfo()
	case h.Type == record.Other:
	case !isWebTarget(h.Target) && len(record.SchemeOf(h.Target)) > 0:
		if h.Type != record.Request {
			a.counts.OtherTargets++
		}
	case h.Type == record.Request:
		e = a.readRequest(h)
	default:
		e, check = a.readCapture(h)
	}
	ending := a.records.Finish(a.opts.Skim && !check.isRobots)
	if a.opts.Watcher != nil {
		a.endWatched(ending)
	}
	if isInfo {
		a.infoEnd = ending.Pos
	}
	if e != nil {
		e.number, e.pos, e.Offset, e.Length = a.numbered, ending.Pos, ending.Offset, ending.Length
		if !a.s.Codec().HasMembers() {
			e.Offset, e.Length = -1, -1
		}
		if e.kind == captureEntry && !check.isBodyWhole(ending) {
			e.BodyFault = BodyCut
		}
	}
	offset, _ := a.records.Offset()
	// A record that is cut or zeroed cannot match its digest, and is reported as what it is.
	isHashed := e != nil && e.kind == captureEntry && a.isHashing && ending.Confidence != record.Cut && !check.isZeroed
	if isHashed && !a.digest.Matches() {
		e.BodyFault = RecordAltered
		a.addDamage(problem.AlteredRecord(e.URL, offset), nil)
	}
	if check.isZeroed {
		detail := "this robots.txt has a run of zero bytes, as a lost sector leaves; its rules are not used"
		a.addDamage(problem.Fault{Offset: offset, Code: problem.ZeroedRobots, Detail: detail, Lost: true}, nil)
	}
	if check.headTooLong {
		detail := "the HTTP head is over 1 MiB long; the capture is kept, without its body"
		a.addDamage(problem.Fault{Offset: offset, Code: problem.HeaderTooLong, Detail: detail}, nil)
	}
	if ending.Fault.Code != "" {
		a.addDamage(ending.Fault, nil)
	}
}

// isWebTarget reports whether target's scheme is http, https or ftp.
func isWebTarget(target []byte) bool {
	if len(target) > 5 && (string(target[:6]) == "https:" || string(target[:5]) == "http:") {
		return true
	}
	scheme, _, ok := bytes.Cut(target[:min(len(target), len("https:"))], []byte(":"))
	return ok && (field.Is(scheme, "https") || field.Is(scheme, "http") || field.Is(scheme, "ftp"))
}
