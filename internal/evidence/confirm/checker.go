package confirm

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// A checker compares a claim with an open file.
type checker struct {
	Claim
	file io.ReadSeeker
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
	c.read(r)
	if c.HasRequest && !r.IsRequest() {
		r.Requests = findRequests(c.file, r.Offset, c.isRequestLike)
	}
	return Compare(c.Claim, r)
}

func (c checker) checkPlainFile() Check {
	body, err := io.ReadAll(io.LimitReader(c.file, int64(bodies.CopyLimit)))
	if err != nil {
		return notConfirmed(err.Error())
	}
	if strings.HasPrefix(string(body), "\x1f\x8b") {
		return notConfirmed("the file is compressed, and only a plain one is compared")
	}
	var found comparison
	if hexDigest(body) != c.BodySHA256 { // Earlier releases did not decode a copy.
		body = bodies.DecodeCopy(body)
	}
	found.compareBody(c.BodySHA256, records.PlainContent(body))
	return found.check()
}

// errConfirmed ends a search.
var errConfirmed = errors.New("the record was found")

// search reads the file from its start, for a record that has no offset. Several may have the claimed
// target and time, and then it is enough that one agrees.
func (c checker) search(reader *records.Reader) Check {
	check := notConfirmed("the record has no offset, and the independent reader finds none like it in the file")
	var needsOriginal bool
	pairer := records.Pairer[*records.Record]{Settled: func(r, _ *records.Record) error {
		if !c.mayBe(&r.Header) {
			return nil
		}
		// Without offsets, a row cannot tell a revisit from its original in the same file.
		claim := c.Claim
		if needsOriginal = c.BodySHA256 != "" && r.Type() == "revisit"; needsOriginal {
			claim.BodySHA256 = ""
		}
		if check = Compare(claim, r); check.Result == Confirmed {
			return errConfirmed
		}
		return nil
	}}
	for {
		r, err := reader.Next()
		if err != nil {
			_ = pairer.Flush() // The outcome is in check.
			break
		}
		if c.mayBe(&r.Header) || r.IsRequest() {
			c.read(r)
		}
		if (r.IsWebRecord() || r.Content != nil) && pairer.Add(r) != nil {
			break
		}
	}
	if check.Result == Confirmed && needsOriginal {
		original := checker{Claim{BodySHA256: c.BodySHA256, PayloadDigest: c.PayloadDigest}, c.file}.check()
		check.Result, check.Detail = original.Result, check.Detail+"; its original: "+original.Detail
	}
	return check
}

// mayBe reports whether a record has the claimed target and time, or the claimed digest.
func (c checker) mayBe(h *records.Header) bool {
	if c.URL == "" {
		return c.PayloadDigest != "" && h.OriginalDigest() == records.DigestKey(c.PayloadDigest)
	}
	isRequest := c.Type == "request" || c.Type == "" && c.Status == 0
	return h.IsWebRecord() && (isRequest || !h.IsRequest()) &&
		plaintext.ValidUTF8(h.Target()) == strings.TrimSpace(c.URL) && h.Time().Unix() == c.Time.Unix()
}

func (c checker) read(r *records.Record) {
	options := records.ReadOptions{KeepPayload: c.BodySHA256 != ""}
	if !r.HasDigests() {
		options.Copy = &limitedWriter{maxSkippedBytes}
	}
	r.Read(options)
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
