package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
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
	held heldBytes

	needs    []neededRecord
	lookup   *lookup       // under which it is needed, if it has no offset
	info     *sourceRecord // the warcinfo that it comes after
	segments []*sourceRecord
}

// A lookup holds the needs of the records that have no offset, and share a target and time, or a digest.
type lookup struct {
	needs   []neededRecord
	isFound bool
}

// A copier copies the needed records of one source file.
// A request is needed if its answer is.
type copier struct {
	*builder
	name     string
	byOffset *cursor[neededRecord]
	lookups  map[string]*lookup
	pairer   records.Pairer[*sourceRecord]
	last     *sourceRecord // that was given to the pairer
	waiting  int           // counts the needed records that the pairer holds
	info     *sourceRecord
	out      *archiveWriter
}

// copyRecords writes the bundle's archives, and their list.
func (b *builder) copyRecords() (err error) {
	if b.recordList, err = createList(b.path(auditFolder+recordsFile), new(recordRow).cells()); err != nil {
		return err
	}
	defer closeInto(&err, b.recordList)
	needs, err := b.needs.sorted()
	if err != nil {
		return err
	}
	defer closeInto(&err, needs)
	for number := 1; needs.valid; number++ {
		c := &copier{builder: b, name: needs.group, byOffset: needs, lookups: map[string]*lookup{}}
		b.sources[c.name] = judgeBySize
		c.out, c.pairer.Settled = &archiveWriter{builder: b, number: number, source: c.name}, c.writeIfNeeded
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

func (c *copier) hasNeedByOffset() bool { return c.byOffset.isIn(c.name) }

func (c *copier) copyAll() error {
	for ; c.hasNeedByOffset() && c.byOffset.order == 0; c.byOffset.next() {
		n := *c.byOffset.value
		key := cmp.Or(records.DigestKey(n.Digest), lookupKey(n.URL, n.Time, n.IsRequest))
		c.lookups[key] = cmp.Or(c.lookups[key], new(lookup))
		c.lookups[key].needs = append(c.lookups[key].needs, n)
	}
	file, err := c.archives.Open(c.ctx, c.name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	reader, err := c.openReader(file)
	for err == nil && (c.hasNeedByOffset() || len(c.lookups) > 0 || c.waiting > 0) {
		var r *records.Record
		if r, err = reader.Next(); err == nil {
			err = cmp.Or(c.add(r), c.ctx.Err())
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if err := c.pairer.Flush(); err != nil {
		return err
	}
	return c.checkAllFound()
}

// openReader starts at the top of the file, since only that shows which warcinfo a record comes after.
func (c *copier) openReader(file io.ReadSeeker) (*records.Reader, error) {
	reader, err := records.NewReader(file, 0)
	if err != nil || reader.WhyNoRecord() == nil || !c.hasNeedByOffset() {
		return reader, err
	}
	// The file's start is destroyed, so its format must be told from a record.
	if reader, err = records.NewReader(file, int64(c.byOffset.order)-1); err != nil {
		return nil, err
	}
	return reader, reader.MoveTo(0)
}

func missing(place string) error {
	return fmt.Errorf("the independent reader finds no record %s, which the audit cites; "+
		"if the file has changed, repeat the audit", place)
}

// takeNeeds returns the needs of the record at an offset, and fails if it has passed a record that must be there.
func (c *copier) takeNeeds(offset int64) (needs []neededRecord, _ error) {
	for ; c.hasNeedByOffset() && int64(c.byOffset.order)-1 <= offset; c.byOffset.next() {
		switch at := int64(c.byOffset.order) - 1; {
		case at == offset:
			needs = append(needs, *c.byOffset.value)
		case !c.byOffset.value.MayBeMissing:
			return nil, missing("at byte " + strconv.FormatInt(at, 10))
		}
	}
	return needs, nil
}

func (c *copier) checkAllFound() error {
	for _, key := range slices.Sorted(maps.Keys(c.lookups)) {
		l := c.lookups[key]
		for _, n := range l.needs {
			if n.Number != 0 || !l.isFound && !n.MayBeMissing {
				return missing("of " + n.URL)
			}
		}
	}
	_, err := c.takeNeeds(math.MaxInt64)
	return err
}

// add reads the record if the bundle may need it, and gives it to the pairer.
func (c *copier) add(r *records.Record) (err error) {
	s := &sourceRecord{Record: r, info: c.info, held: heldBytes{tempDir: c.tempDir}}
	if s.needs, err = c.takeNeeds(r.Offset); err != nil {
		return err
	}
	c.lookUp(s)
	switch {
	case r.Type() == "warcinfo":
		c.info, s.info = s, nil
		return s.read()
	case r.Type() == "continuation" && c.last != nil && c.last.needs != nil:
		c.last.segments = append(c.last.segments, s)
		return s.read()
	case s.needs != nil || r.IsWebRecord() && r.IsRequest():
		err = s.read()
	case !r.IsWebRecord():
		return nil
	}
	if c.last = s; s.needs != nil {
		c.waiting++
	}
	return cmp.Or(err, c.pairer.Add(s))
}

// lookUp finds the needs of a record that the audit gave no offset.
func (c *copier) lookUp(s *sourceRecord) {
	if len(c.lookups) == 0 || !s.IsWebRecord() {
		return
	}
	s.lookup = c.lookups[lookupKey(s.Target(), s.Time(), s.IsRequest())]
	if s.lookup != nil {
		s.lookup.isFound = true
		support := s.lookup.needs[len(s.lookup.needs)-1]
		support.Number = 0
		s.needs = append(s.needs, support)
	}
	if original := c.lookups[s.OriginalDigest()]; original != nil && !original.isFound {
		original.isFound = true
		s.needs = append(s.needs, neededRecord{})
	}
}

func (s *sourceRecord) read() error {
	s.Read(records.ReadOptions{Copy: &s.held})
	// The audit took a lost record, or a request that it left alone, for damage. Carried into a sound
	// file, either would pass for something else.
	isLost := !slices.ContainsFunc(s.needs, func(n neededRecord) bool { return !n.MayBeMissing || n.IsRequest })
	if isLost && (s.Content.Err != nil || s.IsRequest()) {
		s.needs = nil
	}
	return s.held.err
}

func (c *copier) writeIfNeeded(s, partner *sourceRecord) error {
	defer s.held.release()
	if s.needs != nil {
		c.waiting--
	}
	if s.IsRequest() && partner != nil {
		omits := func(n neededRecord) bool { return n.OmitRequest }
		// An answer that was found by its target and time may be another than the one whose request is omitted.
		mayBeOther := partner.lookup != nil && (s.IsLinked || s.Content.Method != http.MethodGet)
		if partner.needs == nil || slices.ContainsFunc(partner.needs, omits) && !mayBeOther {
			return nil
		}
	} else if s.needs == nil {
		return nil
	}
	s.claimListed(partner)
	return c.out.write(s)
}

// claimListed gives a record with no offset the first listed capture of its target and time that has its User-Agent.
func (s *sourceRecord) claimListed(partner *sourceRecord) {
	if s.lookup == nil {
		return
	}
	request, userAgent := s, ""
	if !s.IsRequest() {
		request = partner
	}
	if request != nil {
		userAgent = plaintext.ValidUTF8(request.Content.Fields.Get("User-Agent"))
	}
	for i, n := range s.lookup.needs {
		fits := n.OmitRequest || request != nil && strings.HasPrefix(userAgent, n.UserAgent)
		if n.Number != 0 && fits {
			s.needs = append(s.needs, n)
			s.lookup.needs[i].Number = 0
			return
		}
	}
}
