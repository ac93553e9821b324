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
	counts  map[string]uint64   // of the fetches with each digest of facts
	places  map[fetchPlace]bool // whether the fetch from each place was imported
	records map[fetchRecord]int // the input that held each record first
}

// A seenFetch is what tells whether a fetch has been seen before.
type seenFetch struct {
	place      fetchPlace
	record     fetchRecord
	input      int
	isImported bool
}

// A fetchPlace tells one fetch from another with the same facts.
type fetchPlace struct {
	id string
	// Two requests may be redirected to one answer, so it takes both places.
	request analyze.Position
	answer  report.Place
}

type fetchRecord struct {
	id       string
	recordID record.Hash
}

// assign sets the fetch's ID. It reports whether this very fetch has been seen already, which happens when two
// inputs hold its record, or when an earlier audit and its archives, or two earlier audits, both supply it.
func (ids *fetchIDs) assign(origin string, f *record.Fetch) (isRepeat bool) {
	facts := record.Encoder(make([]byte, 0, 256)).Text(origin).Uint(record.OrderOf(f.Time)).Int(int64(statusOf(f)))
	facts = facts.Text(bodyDigestOf(f.Rules)).Text(string(f.Fault)).Uint(uint64(len(f.Hops)))
	id := idOf(facts)
	this := seenFetch{fetchPlace{id, f.Position, f.Place}, fetchRecord{id, f.RecordID}, f.Start.Input, f.Imported}
	if ids.first.place.id == "" || !ids.time.Equal(f.Time) {
		*ids = fetchIDs{time: f.Time, first: this}
		f.ID = id
		return false
	}
	if ids.counts == nil {
		ids.counts, ids.places, ids.records = map[string]uint64{}, map[fetchPlace]bool{}, map[fetchRecord]int{}
		ids.remember(&ids.first)
	}
	if ids.has(&this) {
		return true
	}
	f.ID = id
	if earlier := ids.counts[id]; earlier > 0 {
		f.ID = idOf(facts.Uint(earlier))
	}
	ids.remember(&this)
	return false
}

func (ids *fetchIDs) has(f *seenFetch) bool {
	if input, seen := ids.records[f.record]; seen && input != f.input {
		return true
	}
	wasImported, seen := ids.places[f.place]
	return seen && (wasImported || f.isImported)
}

func (ids *fetchIDs) remember(f *seenFetch) {
	ids.counts[f.place.id]++
	ids.places[f.place] = f.isImported
	if f.record.recordID != 0 {
		ids.records[f.record] = f.input
	}
}

func idOf(facts []byte) string {
	digest := sha256.Sum256(facts)
	return string(hex.AppendEncode(make([]byte, 0, 2*idBytes), digest[:idBytes]))
}
