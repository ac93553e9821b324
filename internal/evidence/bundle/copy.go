package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// A sourceRecord is a record of a source file that the bundle may need.
type sourceRecord struct {
	*records.Record
	// content is nil for a record that was not read, because nothing can need it.
	content *records.Content
	held    heldBytes

	wants    []want
	lookup   *lookup       // under which it is wanted, if it has no offset
	partner  *sourceRecord // its request or response
	info     *sourceRecord // the warcinfo that it comes after
	segments []*sourceRecord
}

// A lookup holds the wants of the records that have no offset, and share a target and time, or a digest.
type lookup struct {
	wants   []want
	isFound bool
}

// A copier copies the wanted records of one source file.
//
// A request is wanted if its response is, and may come before it. So each record waits in a queue until
// all that it could be paired with have been read.
type copier struct {
	*builder
	name     string
	byOffset *cursor[want]
	lookups  map[string]*lookup
	queue    []*sourceRecord
	info     *sourceRecord
	out      *archiveWriter
}

// copyRecords writes the bundle's archives, and their list.
func (b *builder) copyRecords() (err error) {
	if b.recordList, err = createList(b.path(recordsFile), new(carried)); err != nil {
		return err
	}
	defer closeInto(&err, b.recordList)
	wants, err := b.wants.sorted()
	if err != nil {
		return err
	}
	defer closeInto(&err, wants)
	for number := 1; wants.valid; number++ {
		c := &copier{builder: b, name: wants.group, byOffset: wants, lookups: map[string]*lookup{}}
		c.out = &archiveWriter{builder: b, number: number, source: c.name}
		if err := errors.Join(c.copyAll(), c.out.Close()); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	if b.hasWARC {
		return nil
	}
	// WACZ requires one WARC file.
	empty := &archiveWriter{builder: b}
	return errors.Join(empty.writeNote("warcinfo", "", "This file holds no captures."), empty.Close())
}

func lookupKey(url string, at time.Time, isRequest bool) string {
	return fmt.Sprint(isRequest, at.Unix(), plaintext.ValidUTF8(url))
}

func (c *copier) hasWantByOffset() bool { return c.byOffset.valid && c.byOffset.group == c.name }

func (c *copier) copyAll() error {
	for ; c.hasWantByOffset() && c.byOffset.order == 0; c.byOffset.next() {
		w := c.byOffset.value
		key := cmp.Or(records.DigestKey(w.Digest), lookupKey(w.URL, w.Time, w.IsRequest))
		c.lookups[key] = cmp.Or(c.lookups[key], new(lookup))
		c.lookups[key].wants = append(c.lookups[key].wants, w)
	}
	file, err := c.archives.Open(c.ctx, c.name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	reader, err := c.openReader(file)
	for err == nil && !c.isDone() {
		var r *records.Record
		if r, err = reader.Next(); err == nil {
			err = cmp.Or(c.add(r), c.ctx.Err())
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for len(c.queue) > 0 {
		if err := c.pop(); err != nil {
			return err
		}
	}
	return c.checkAllFound()
}

// openReader starts at the top of the file, since only that shows which warcinfo a record comes after.
func (c *copier) openReader(file io.ReadSeeker) (*records.Reader, error) {
	reader, err := records.NewReader(file, 0)
	if err != nil || reader.WhyNoRecord() == nil || !c.hasWantByOffset() {
		return reader, err
	}
	// The file's start is destroyed, so its format must be told from a record.
	if reader, err = records.NewReader(file, int64(c.byOffset.order)-1); err != nil {
		return nil, err
	}
	return reader, reader.MoveTo(0)
}

func (c *copier) isDone() bool {
	isWanted := func(r *sourceRecord) bool { return r.wants != nil }
	return !c.hasWantByOffset() && len(c.lookups) == 0 && !slices.ContainsFunc(c.queue, isWanted)
}

func missing(place string) error {
	return fmt.Errorf("the independent reader finds no record %s, which the audit cites; "+
		"if the file has changed, repeat the audit", place)
}

// takeWants returns the wants of the record at an offset, and fails if it has passed a record that must be there.
func (c *copier) takeWants(offset int64) (wants []want, _ error) {
	for ; c.hasWantByOffset() && int64(c.byOffset.order)-1 <= offset; c.byOffset.next() {
		switch at := int64(c.byOffset.order) - 1; {
		case at == offset:
			wants = append(wants, c.byOffset.value)
		case !c.byOffset.value.MayBeMissing:
			return nil, missing("at byte " + strconv.FormatInt(at, 10))
		}
	}
	return wants, nil
}

func (c *copier) checkAllFound() error {
	for _, key := range slices.Sorted(maps.Keys(c.lookups)) {
		l := c.lookups[key]
		for _, w := range l.wants {
			if w.Finding != 0 || !l.isFound && !w.MayBeMissing {
				return missing("of " + w.URL)
			}
		}
	}
	_, err := c.takeWants(math.MaxInt64)
	return err
}

// add reads the record if the bundle may need it, and queues it.
func (c *copier) add(r *records.Record) (err error) {
	s := &sourceRecord{Record: r, info: c.info, held: heldBytes{tempDir: c.tempDir}}
	if s.wants, err = c.takeWants(r.Offset); err != nil {
		return err
	}
	c.lookUp(s)
	last := len(c.queue) - 1
	switch {
	case r.Type() == "warcinfo":
		c.info, s.info = s, nil
		return s.read()
	case r.Type() == "continuation" && last >= 0 && c.queue[last].wants != nil:
		c.queue[last].segments = append(c.queue[last].segments, s)
		return s.read()
	case s.wants != nil || r.IsWebRecord() && r.IsRequest():
		err = s.read()
	case !r.IsWebRecord():
		return nil
	}
	c.queue = append(c.queue, s)
	if err != nil || len(c.queue) <= records.PairWindow {
		return err
	}
	return c.pop()
}

// lookUp finds the wants of a record that the audit gave no offset.
func (c *copier) lookUp(s *sourceRecord) {
	if len(c.lookups) == 0 || !s.IsWebRecord() {
		return
	}
	s.lookup = c.lookups[lookupKey(s.Target(), s.Time(), s.IsRequest())]
	if s.lookup != nil {
		s.lookup.isFound = true
		support := s.lookup.wants[len(s.lookup.wants)-1]
		support.Finding = 0
		s.wants = append(s.wants, support)
	}
	if original := c.lookups[s.OriginalDigest()]; original != nil && !original.isFound {
		original.isFound = true
		s.wants = append(s.wants, want{})
	}
}

func (s *sourceRecord) read() error {
	content, err := s.Read(records.ReadOptions{Copy: &s.held})
	s.content = content
	// The audit took a lost record, or a request that it left alone, for damage. Carried into a sound
	// file, either would pass for something else.
	isLost := !slices.ContainsFunc(s.wants, func(w want) bool { return !w.MayBeMissing || w.IsRequest })
	if isLost && (err != nil || s.IsRequest()) {
		s.wants = nil
	}
	return s.held.err
}

// pop takes the first record out of the queue, and writes it if the bundle needs it.
func (c *copier) pop() error {
	c.pairFirst()
	s := c.queue[0]
	c.queue = slices.Delete(c.queue, 0, 1)
	defer s.held.release()
	if s.IsRequest() && s.partner != nil {
		omits := func(w want) bool { return w.OmitRequest }
		if s.partner.wants == nil || slices.ContainsFunc(s.partner.wants, omits) {
			return nil
		}
	} else if s.wants == nil {
		return nil
	}
	s.claimFinding()
	return c.out.write(s)
}

// pairFirst pairs the first record with one that WARC-Concurrent-To ties it to,
// or else with the next, if that has the same target and is tied to no other.
func (c *copier) pairFirst() {
	first := c.queue[0]
	other := linkedTo(first, c.queue[1:])
	if other == nil && len(c.queue) > 1 {
		next := c.queue[1]
		if canPair(first, next) && first.Target() == next.Target() && linkedTo(next, c.queue[2:]) == nil {
			other = next
		}
	}
	if other != nil {
		first.partner, other.partner = other, first
	}
}

func linkedTo(s *sourceRecord, later []*sourceRecord) *sourceRecord {
	for _, other := range later {
		if canPair(s, other) && s.IsLinkedTo(&other.Header) {
			return other
		}
	}
	return nil
}

func canPair(a, b *sourceRecord) bool {
	return a.partner == nil && b.partner == nil && (a.IsRequest() && b.IsAnswer() || a.IsAnswer() && b.IsRequest())
}

// claimFinding gives a record with no offset the first finding of its target and time that has its User-Agent.
func (s *sourceRecord) claimFinding() {
	if s.lookup == nil {
		return
	}
	request, userAgent := s, ""
	if !s.IsRequest() {
		request = s.partner
	}
	if request != nil {
		userAgent = plaintext.ValidUTF8(request.content.Fields.Get("User-Agent"))
	}
	for i, w := range s.lookup.wants {
		fits := w.OmitRequest || request != nil && strings.HasPrefix(userAgent, w.UserAgent)
		if w.Finding != 0 && fits {
			s.wants = append(s.wants, w)
			s.lookup.wants[i].Finding = 0
			return
		}
	}
}
