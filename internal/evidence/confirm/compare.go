package confirm

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/crawlclock"
	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A comparison collects the parts of a claim that the record agrees with, that could not be checked,
// and that the record contradicts.
type comparison struct {
	agreed, unconfirmed, differing []string
	digests                        []string // the record's own that match it
	failsDigest                    bool
}

func (c *comparison) agree(what string) { c.agreed = append(c.agreed, what) }

func (c *comparison) cannotConfirm(format string, args ...any) {
	c.unconfirmed = append(c.unconfirmed, fmt.Sprintf(format, args...))
}

func (c *comparison) differ(what string, archived, audited any) {
	const format = "the %s is %.200s in the file, but %.200s in the audit"
	c.differing = append(c.differing, fmt.Sprintf(format, what, fmt.Sprint(archived), fmt.Sprint(audited)))
}

func (c *comparison) check() Check {
	switch {
	case len(c.differing) > 0:
		return Check{Result: Contradicted, Detail: strings.Join(c.differing, "; ")}
	case len(c.unconfirmed) > 0:
		return notConfirmed(strings.Join(c.unconfirmed, "; "))
	case len(c.agreed) == 0:
		return Check{Result: Confirmed, Detail: "a record is there"}
	}
	detail := "same " + strings.Join(c.agreed, ", ")
	if len(c.digests) > 0 {
		detail += "; it matches its " + strings.Join(c.digests, " and ")
	}
	return Check{Result: Confirmed, Detail: detail}
}

// Compare compares a claim with a record that has been read and, if it is an answer, paired.
func Compare(claim Claim, r *records.Record) Check {
	var c comparison
	switch err := r.Content.Err; {
	case r.Err != nil:
		c.cannotConfirm("the independent reader cannot read the record's header: %v", r.Err)
	case err != nil && !errors.Is(err, errEnough):
		c.cannotConfirm("%v", err)
	default:
		c.compareRecord(claim, &r.Header, r.Content)
		if claim.HasRequest && r.IsRequest() {
			c.compareRequest(claim, r.Content)
		} else if claim.HasRequest {
			c.compareRequests(claim, r.Requests)
		}
		c.addDigests("record", r.Content.Digests)
	}
	check := c.check()
	check.FailsDigest = c.failsDigest
	check.RecordID, check.PayloadDigest = r.Get("WARC-Record-ID"), r.Get("WARC-Payload-Digest")
	return check
}

func (c *comparison) compareRecord(claim Claim, h *records.Header, r *records.Content) {
	recordType := h.Type()
	if claim.Type != "" && recordType != "" && recordType != claim.Type {
		c.differ("record's type", recordType, claim.Type)
	}
	if claim.URL != "" {
		c.compareTarget(claim.URL, h.Target())
	}
	if !claim.Time.IsZero() {
		c.compareTime(claim.Time, h, crawlclock.HoursOf(claim.File))
	}
	if claim.Status != 0 {
		c.compareStatus(claim.Status, r.Status)
	}
	if claim.Location != "" {
		c.compareLocation(claim, r, recordType)
	}
	if claim.BodySHA256 != "" {
		c.compareBody(claim.BodySHA256, r)
	}
	if h.Misread && len(c.differing) > 0 {
		c.differing = nil
		c.cannotConfirm("the record's header has folded or repeated fields, which the independent reader misreads")
	}
}

func (c *comparison) compareTarget(audited, archived string) {
	archived = plaintext.ValidUTF8(archived)
	switch archived {
	case strings.TrimSpace(audited):
		c.agree("target")
	case "":
		c.cannotConfirm("the independent reader finds no target in the record")
	default:
		c.differ("target", archived, audited)
	}
}

func (c *comparison) compareTime(audited time.Time, h *records.Header, hours crawlclock.Hours) {
	switch at, archived := h.Time(), h.Get("WARC-Date"); {
	case at.IsZero():
		c.cannotConfirm("the independent reader cannot read the date %.60q", archived)
	case at.Unix() == audited.Unix():
		c.agree("time")
	case hours.Exclude(at) && audited.Equal(hours.Start):
		c.agree("time by the file's name")
	default:
		c.differ("time", archived, audited.UTC().Format(time.RFC3339))
	}
}

func (c *comparison) compareStatus(audited, archived int) {
	switch {
	case archived == audited:
		c.agree("status")
	case archived < http.StatusOK:
		c.cannotConfirm("the independent reader finds no HTTP status in the record")
	default:
		c.differ("status", archived, audited)
	}
}

func (c *comparison) compareLocation(claim Claim, r *records.Content, recordType string) {
	from, _ := weburl.Parse(claim.URL)
	to, _ := weburl.Parse(claim.Location)
	pathKey := weburl.AppendPathKey(nil, to.Path)
	leadsThere := func(location string) bool {
		u, ok := from.Resolve(location)
		return ok && u.Origin == to.Origin && bytes.Equal(weburl.AppendPathKey(nil, u.Path), pathKey)
	}
	locations := r.Fields.Values("Location")
	switch {
	case slices.ContainsFunc(locations, leadsThere):
		c.agree("Location")
	case r.HeadErr != nil:
		c.cannotConfirm("the independent reader cannot read the HTTP head: %.200s", r.HeadErr)
	case len(locations) == 0 && recordType == "revisit":
		c.cannotConfirm("the revisit has no Location of its own")
	case len(locations) == 0:
		c.cannotConfirm("the independent reader finds no Location in the record")
	default:
		c.differ("Location", locations[0], claim.Location)
	}
}

// bodyLimit is how much of a robots.txt counts. An audit keeps one byte more.
var bodyLimit = robots.RFC9309.SizeLimit()

func hexDigest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (c *comparison) compareBody(auditedSHA256 string, r *records.Content) {
	decodings, err := r.Decodings()
	for i, body := range decodings {
		decodings[i] = body[:min(len(body), bodyLimit+1)]
	}
	isAudited := func(body []byte) bool {
		// A body that was cut just at the limit is audited without its last, partial line.
		return hexDigest(body) == auditedSHA256 ||
			len(body) == bodyLimit && hexDigest(body[:bytes.LastIndexAny(body, "\r\n")+1]) == auditedSHA256
	}
	switch {
	case slices.ContainsFunc(decodings, isAudited):
		c.agree("body digest")
	case err != nil:
		c.cannotConfirm("the independent reader cannot decode the body: %.200s", err)
	default:
		c.differ("body's SHA-256", hexDigest(decodings[len(decodings)-1]), auditedSHA256)
	}
}

// addDigests leaves a record unconfirmed if it fails a digest of its own. That does not contradict
// the audit, which may have read the very same bytes.
func (c *comparison) addDigests(what string, digests records.Digests) {
	c.digests, c.failsDigest = digests.Matched, c.failsDigest || len(digests.Failed) > 0
	for _, field := range digests.Failed {
		c.cannotConfirm("the %s does not match its own %s, so it may have been altered", what, field)
	}
}

// compareRequests compares the claim with the best of the requests that may be the record's.
func (c *comparison) compareRequests(claim Claim, requests []*records.Content) {
	if len(requests) == 0 {
		c.cannotConfirm("the independent reader finds no request near the record")
		return
	}
	request := requests[max(0, slices.IndexFunc(requests, claim.isRequestLike))]
	c.compareRequest(claim, request)
	c.addDigests("request", request.Digests)
}

func (c *comparison) compareRequest(claim Claim, request *records.Content) {
	switch {
	case claim.isRequestLike(request) && claim.Method == "":
		c.agree("User-Agent")
	case claim.isRequestLike(request):
		c.agree("method, User-Agent")
	case request.HeadErr != nil:
		c.cannotConfirm("the independent reader cannot read the request: %.200s", request.HeadErr)
	case claim.Method != "" && request.Method != claim.Method:
		c.differ("request's method", request.Method, claim.Method)
	default:
		c.differ("User-Agent", strconv.Quote(request.Fields.Get("User-Agent")), strconv.Quote(claim.UserAgent))
	}
}

// longUserAgent is a length from which an audit may have kept only the start of a User-Agent.
const longUserAgent = 1 << 10

func (c Claim) isRequestLike(request *records.Content) bool {
	sent := request.Fields.Get("User-Agent")
	if len(c.UserAgent) >= longUserAgent {
		sent = sent[:min(len(sent), len(c.UserAgent))]
	}
	return plaintext.ValidUTF8(sent) == c.UserAgent && (c.Method == "" || c.Method == request.Method)
}
