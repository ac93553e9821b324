package confirm

import (
	"io"
	"slices"

	"github.com/robotsaudit/robotsaudit/internal/evidence/records"
)

const (
	// A request is looked for from this far before its answer, and then ever further back.
	firstLookBack = 1 << 10
	maxLookBack   = 64 << 20
)

// findRequests returns the requests that may belong to the answer at an offset. Nearly always
// the request is the record before or after, so it looks further only while agrees rejects what it has.
func findRequests(file io.ReadSeeker, offset int64, agrees func(*records.Content) bool) []*records.Content {
	reader, err := records.NewReader(file, offset)
	if err != nil {
		return nil
	}
	for lookBack, after := int64(firstLookBack), 1; ; lookBack, after = lookBack*16, records.PairWindow {
		answer, before := pairAround(reader, max(0, offset-lookBack), offset, after)
		if answer == nil { // The search began inside a payload, and something there was taken for a record.
			answer, _ = pairAround(reader, offset, offset, after)
		}
		if answer == nil {
			return nil
		}
		hasSeenAll := after == records.PairWindow && (before >= after || lookBack >= min(offset, maxLookBack))
		if answer.IsLinked || slices.ContainsFunc(answer.Requests, agrees) || hasSeenAll {
			return answer.Requests
		}
	}
}

// pairAround pairs the web records from one offset up to a number of them after another. It returns
// the record at that other offset, or nil, and how many came before it.
func pairAround(reader *records.Reader, from, offset int64, after int) (answer *records.Record, before int) {
	if reader.MoveTo(from) != nil {
		return nil, 0
	}
	var pairer records.Pairer[*records.Record]
	for answer == nil || after > 0 && !answer.IsLinked {
		r, err := reader.Next()
		if err != nil || answer == nil && r.Offset > offset {
			break
		}
		switch {
		case r.Offset == offset:
			answer = r
		case !r.IsWebRecord():
			continue
		case answer == nil:
			before++
		default:
			after--
		}
		if r.IsRequest() {
			r.Read(records.ReadOptions{})
		}
		_ = pairer.Add(r) // Only a Settled function can fail.
	}
	_ = pairer.Flush()
	return answer, before
}
