package confirm

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// A checker compares a claim with an open file.
type checker struct {
	Claim
	file      io.ReadSeeker
	readWhole bool
}

func (c checker) check() (check Check) {
	defer func() {
		if cause := recover(); cause != nil {
			check = notConfirmed(fmt.Sprintf("the independent reader failed: %v", cause))
		}
	}()
	if c.PlainFile {
		return c.checkPlainFile()
	}
	reader, err := records.NewReader(c.file, c.Offset.Value)
	switch {
	case err != nil:
		return notConfirmed(err.Error())
	case !c.Offset.Valid:
		return c.search(reader)
	}
	if err := reader.WhyNoRecord(); err != nil {
		return notConfirmed(err.Error())
	}
	r, err := reader.Next()
	if err != nil {
		return notConfirmed(err.Error())
	}
	return c.checkRecord(r, func() []*records.Content { return findRequests(c.file, r, c.isRequestLike) })
}

func (c checker) checkPlainFile() Check {
	body, err := io.ReadAll(io.LimitReader(c.file, int64(bodyLimit)+1))
	if err != nil {
		return notConfirmed(err.Error())
	}
	if strings.HasPrefix(string(body), "\x1f\x8b") {
		return notConfirmed("the file is compressed, and only a plain one is compared")
	}
	var found findings
	found.compareBody(c.Body, records.PlainContent(body))
	return found.check()
}

// search reads the file from its start, for a record that has no offset. Several may have the claimed
// target and time, and then it is enough that one agrees.
func (c checker) search(reader *records.Reader) Check {
	check := notConfirmed("the record has no offset, and the independent reader finds none like it in the file")
	var before surroundings
	for passed, tried := 0, 0; tried < maxLookalikes; passed++ {
		r, err := reader.Next()
		if err != nil {
			return check
		}
		if !c.mayBe(&r.Header) {
			before.pass(r)
			continue
		}
		// Without offsets, a row cannot tell a revisit from its original in the same file.
		hop, needsOriginal := c, c.HasBody && r.Type() == "revisit"
		hop.HasBody = c.HasBody && !needsOriginal
		check = hop.checkRecord(r, func() []*records.Content {
			search := requestSearch{response: &r.Header}
			search.considerBefore(before)
			search.readAfter(reader, records.PairWindow)
			return search.candidates()
		})
		switch {
		case check.Result == Confirmed && needsOriginal:
			return c.searchOriginal(check)
		case check.Result == Confirmed:
			return check
		}
		tried++
		// Looking for the request has passed over records, and the next that fits may be among them.
		if before, err = reread(reader, passed+1); err != nil {
			return check
		}
	}
	return notConfirmed("the record has no offset, and too many others have its target and time")
}

// searchOriginal adds the check of the body to that of a revisit.
func (c checker) searchOriginal(revisit Check) Check {
	c.Claim = Claim{HasBody: true, Body: c.Body, PayloadDigest: c.PayloadDigest}
	original := c.check()
	revisit.Result = original.Result
	revisit.Detail += "; its original: " + original.Detail
	return revisit
}

// maxLookalikes is how many records with the claimed target and time are tried.
const maxLookalikes = 16

// reread starts the reader again, and passes over the given number of records.
func reread(reader *records.Reader, count int) (before surroundings, err error) {
	if err := reader.MoveTo(0); err != nil {
		return nil, err
	}
	for range count {
		r, err := reader.Next()
		if err != nil {
			return nil, err
		}
		before.pass(r)
	}
	return before, nil
}

// mayBe reports whether a record has the claimed target and time, or the claimed digest.
func (c checker) mayBe(h *records.Header) bool {
	if c.URL == "" {
		return h.IsOriginalOf(c.PayloadDigest)
	}
	isRequest := c.Type == "request" || c.Type == "" && c.Status == 0
	return h.IsWebRecord() && (isRequest || !h.IsRequest()) &&
		plaintext.ValidUTF8(h.Target()) == strings.TrimSpace(c.URL) && h.Time().Unix() == c.Time.Unix()
}

// checkRecord compares the claim with a record, and with the requests that may belong to it.
func (c checker) checkRecord(r *records.Record, requests func() []*records.Content) Check {
	sum := sha256.New()
	options := records.ReadOptions{KeepPayload: c.HasBody, Copy: sum}
	if !c.readWhole && !r.HasDigests() {
		options.Copy = &limitedWriter{maxSkippedBytes}
	}
	content, err := r.Read(options)
	check := notConfirmed("")
	switch {
	case r.Err != nil:
		check.Detail = "the independent reader cannot read the record's header: " + r.Err.Error()
	case err != nil && !errors.Is(err, errEnough):
		check.Detail = err.Error()
	default:
		var found findings
		found.compare(c.Claim, &r.Header, content)
		switch {
		case c.HasRequest && r.IsRequest():
			found.compareRequest(c.Claim, content)
		case c.HasRequest:
			found.compareRequests(c.Claim, requests())
		}
		found.addDigests("record", content.Digests)
		check = found.check()
		check.FailsDigest = found.failsDigest
	}
	check.RecordID, check.PayloadDigest = r.Get("WARC-Record-ID"), r.Get("WARC-Payload-Digest")
	if c.readWhole {
		check.SHA256 = hex.EncodeToString(sum.Sum(nil))
	}
	return check
}

// maxSkippedBytes is how much of a record with no digest is read, just to reach its member's checksum.
const maxSkippedBytes = 64 << 20

var errEnough = errors.New("enough of the record was read")

// A limitedWriter discards what it is given, and fails with errEnough at its limit.
type limitedWriter struct{ left int }

func (w *limitedWriter) Write(p []byte) (int, error) {
	w.left -= len(p)
	if w.left < 0 {
		return 0, errEnough
	}
	return len(p), nil
}
