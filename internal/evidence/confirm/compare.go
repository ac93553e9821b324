package confirm

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// findings collects the parts of a claim that the record agrees with, that could not be checked,
// and that the record contradicts.
type findings struct {
	agreed, unconfirmed, differing []string
	digests                        []string // the record's own that match it
	failsDigest                    bool
}

func (f *findings) agree(what string) { f.agreed = append(f.agreed, what) }

func (f *findings) cannotConfirm(format string, args ...any) {
	f.unconfirmed = append(f.unconfirmed, fmt.Sprintf(format, args...))
}

func (f *findings) differ(what string, archived, audited any) {
	const format = "the %s is %.200s in the file, but %.200s in the audit"
	f.differing = append(f.differing, fmt.Sprintf(format, what, fmt.Sprint(archived), fmt.Sprint(audited)))
}

func (f *findings) check() Check {
	switch {
	case len(f.differing) > 0:
		return Check{Result: Contradicted, Detail: strings.Join(f.differing, "; ")}
	case len(f.unconfirmed) > 0:
		return notConfirmed(strings.Join(f.unconfirmed, "; "))
	case len(f.agreed) == 0:
		return Check{Result: Confirmed, Detail: "a record is there"}
	}
	detail := "same " + strings.Join(f.agreed, ", ")
	if len(f.digests) > 0 {
		detail += "; it matches its " + strings.Join(f.digests, " and ")
	}
	return Check{Result: Confirmed, Detail: detail}
}

func (f *findings) compare(claim Claim, h *records.Header, r *records.Content) {
	recordType := h.Type()
	if claim.Type != "" && recordType != "" && recordType != claim.Type {
		f.differ("record's type", recordType, claim.Type)
	}
	if claim.URL != "" {
		f.compareTarget(claim.URL, h.Target())
	}
	if !claim.Time.IsZero() {
		f.compareTime(claim.Time, h)
	}
	if claim.Status != 0 {
		f.compareStatus(claim.Status, r.Status)
	}
	if claim.Location != "" {
		f.compareLocation(claim, r, recordType)
	}
	if claim.HasBody {
		f.compareBody(claim.Body, r)
	}
	if h.Misread && len(f.differing) > 0 {
		f.differing = nil
		f.cannotConfirm("the record's header has folded or repeated fields, which the independent reader misreads")
	}
}

func (f *findings) compareTarget(audited, archived string) {
	archived = plaintext.ValidUTF8(archived)
	switch archived {
	case strings.TrimSpace(audited):
		f.agree("target")
	case "":
		f.cannotConfirm("the independent reader finds no target in the record")
	default:
		f.differ("target", archived, audited)
	}
}

func (f *findings) compareTime(audited time.Time, h *records.Header) {
	switch at, archived := h.Time(), h.Get("WARC-Date"); {
	case at.IsZero():
		f.cannotConfirm("the independent reader cannot read the date %.60q", archived)
	case at.Unix() == audited.Unix():
		f.agree("time")
	default:
		f.differ("time", archived, audited.UTC().Format(time.RFC3339))
	}
}

func (f *findings) compareStatus(audited, archived int) {
	switch {
	case archived == audited:
		f.agree("status")
	case archived < http.StatusOK:
		f.cannotConfirm("the independent reader finds no HTTP status in the record")
	default:
		f.differ("status", archived, audited)
	}
}

func (f *findings) compareLocation(claim Claim, r *records.Content, recordType string) {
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
		f.agree("Location")
	case r.HeadErr != nil:
		f.cannotConfirm("the independent reader cannot read the HTTP head: %.200s", r.HeadErr)
	case len(locations) == 0 && recordType == "revisit":
		f.cannotConfirm("the revisit has no Location of its own")
	case len(locations) == 0:
		f.cannotConfirm("the independent reader finds no Location in the record")
	default:
		f.differ("Location", locations[0], claim.Location)
	}
}

// bodyLimit is how much of a robots.txt counts. An audit keeps one byte more.
var bodyLimit = robots.RFC9309.SizeLimit()

func hexDigest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (f *findings) compareBody(audited []byte, r *records.Content) {
	decodings, err := r.Decodings()
	for i, body := range decodings {
		decodings[i] = body[:min(len(body), bodyLimit+1)]
	}
	isAudited := func(body []byte) bool {
		// A body that was cut just at the limit is audited without its last, partial line.
		return bytes.Equal(body, audited) ||
			len(body) == bodyLimit && bytes.Equal(body[:bytes.LastIndexAny(body, "\r\n")+1], audited)
	}
	switch {
	case slices.ContainsFunc(decodings, isAudited):
		f.agree("body digest")
	case err != nil:
		f.cannotConfirm("the independent reader cannot decode the body: %.200s", err)
	default:
		f.differ("body's SHA-256", hexDigest(decodings[len(decodings)-1]), hexDigest(audited))
	}
}

// addDigests leaves a record unconfirmed if it fails a digest of its own. That does not contradict
// the audit, which may have read the very same bytes.
func (f *findings) addDigests(what string, digests records.Digests) {
	f.digests, f.failsDigest = digests.Matched, f.failsDigest || len(digests.Failed) > 0
	for _, field := range digests.Failed {
		f.cannotConfirm("the %s does not match its own %s, so it may have been altered", what, field)
	}
}

// compareRequests compares the claim with the best of the requests that may be the record's.
func (f *findings) compareRequests(claim Claim, requests []*records.Content) {
	if len(requests) == 0 {
		f.cannotConfirm("the independent reader finds no request near the record")
		return
	}
	request := requests[max(0, slices.IndexFunc(requests, claim.isRequestLike))]
	f.compareRequest(claim, request)
	f.addDigests("request", request.Digests)
}

func (f *findings) compareRequest(claim Claim, request *records.Content) {
	switch {
	case claim.isRequestLike(request) && claim.Method == "":
		f.agree("User-Agent")
	case claim.isRequestLike(request):
		f.agree("method, User-Agent")
	case request.HeadErr != nil:
		f.cannotConfirm("the independent reader cannot read the request: %.200s", request.HeadErr)
	case claim.Method != "" && request.Method != claim.Method:
		f.differ("request's method", request.Method, claim.Method)
	default:
		f.differ("User-Agent", strconv.Quote(request.Fields.Get("User-Agent")), strconv.Quote(claim.UserAgent))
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
