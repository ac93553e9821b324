package evaluate

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/report"
)

// idBytes is long enough that no two of a full crawl's fetches share an ID by chance.
const idBytes = 10

// fetchIDs names the fetches of one origin, which come in order of time. An ID is made of the fetch's
// facts alone, so that it is the same wherever the inputs lie. Only fetches with the same time can have
// the same facts, so only those are remembered.
type fetchIDs struct {
	time time.Time
	// The first fetch of a time is nearly always the only one, so the maps are made for the second.
	first   seenFetch
	counts  map[string]uint64 // of the fetches with each digest of facts
	places  map[fetchPlace]bool
	offsets map[fetchPlace]fetchSource // the last new fetch at each place, whatever the names of its files
	records map[fetchRecord]int        // the input that held each record first
}

// A seenFetch is what tells whether a fetch has been seen before.
type seenFetch struct {
	place  fetchPlace
	record fetchRecord
	source fetchSource
}

type fetchSource struct {
	input      int
	isImported bool
}

// A fetchPlace tells one fetch from another with the same facts.
type fetchPlace struct {
	id string
	// Two requests may be redirected to one answer, so it takes both places.
	request analyze.Position
	answer  report.Place
	// A table may have the same row for a bare host and for one of its origins.
	anyScheme bool
}

type fetchRecord struct {
	id       string
	recordID record.Hash
}

// assign sets the fetch's ID. It reports whether this very fetch has been seen already, which happens when two
// inputs hold its record, when a table repeats its row, or when an earlier audit supplies it as well.
func (ids *fetchIDs) assign(origin string, f *record.Fetch) (isRepeat bool) {
	facts := record.Encoder(make([]byte, 0, 256)).Text(origin).Uint(record.OrderOf(f.Time)).Int(int64(statusOf(f)))
	facts = facts.Text(bodyDigestOf(f.Rules)).Text(string(f.Fault)).Uint(uint64(len(f.Hops)))
	id := idOf(facts)
	place := fetchPlace{id, f.Position, f.Place, f.AnyScheme}
	this := seenFetch{place, fetchRecord{id, f.RecordID}, fetchSource{f.Start.Input, f.Imported}}
	if ids.first.place.id == "" || !ids.time.Equal(f.Time) {
		*ids = fetchIDs{time: f.Time, first: this}
		f.ID = id
		return false
	}
	if ids.counts == nil {
		ids.counts, ids.places = map[string]uint64{ids.first.place.id: 1}, map[fetchPlace]bool{}
		ids.offsets, ids.records = map[fetchPlace]fetchSource{}, map[fetchRecord]int{}
		ids.see(&ids.first)
	}
	if ids.see(&this) {
		return true
	}
	f.ID = id
	if earlier := ids.counts[id]; earlier > 0 {
		f.ID = idOf(facts.Uint(earlier))
	}
	ids.counts[id]++
	return false
}

// see remembers the fetch, and reports whether it was known.
func (ids *fetchIDs) see(f *seenFetch) (isRepeat bool) {
	isRepeat, ids.places[f.place] = ids.places[f.place], true

	// An earlier audit has no IDs of records, and may know their files by other paths.
	offsets := f.place
	offsets.request.File, offsets.answer.File = "", ""
	if other, seen := ids.offsets[offsets]; seen && other.input != f.source.input {
		isRepeat = isRepeat || other.isImported || f.source.isImported
	}
	if !isRepeat {
		ids.offsets[offsets] = f.source
	}

	input, seen := ids.records[f.record]
	if !seen && f.record.recordID != 0 {
		ids.records[f.record] = f.source.input
	}
	return isRepeat || seen && input != f.source.input
}

func idOf(facts []byte) string {
	digest := sha256.Sum256(facts)
	return string(hex.AppendEncode(make([]byte, 0, 2*idBytes), digest[:idBytes]))
}
