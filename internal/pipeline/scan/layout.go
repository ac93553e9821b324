package scan

import (
	"cmp"
	"strings"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// maxRemembered is how many of the latest IDs and targets are sure to be found. A link to another is as good as none.
const maxRemembered = 1 << 17

// A layoutWriter notes where each record lies in an archive that a filter copies, and which capture it belongs to.
// The split stage then needs to parse nothing.
//
// A record may describe a URL without being linked to a capture of the file: a screenshot, or a request whose
// response is in another file. It is judged as if it were a table's row with that URL and time.
type layoutWriter struct {
	scanner *scanner
	key     []byte
	err     error

	// numbers and olderNumbers give the recent records by their IDs, and captures and requests also by their targets.
	numbers, olderNumbers map[record.Hash]int64
	// awaited gives the recent records that link to an ID which has not come yet.
	awaited          map[record.Hash][]int64
	damaged          map[int64]bool // by number
	hasSharedMembers bool
}

func newLayoutWriter(s *scanner) *layoutWriter {
	return &layoutWriter{
		scanner: s, key: record.InputKey(s.next.Input),
		numbers: map[record.Hash]int64{}, awaited: map[record.Hash][]int64{}, damaged: map[int64]bool{},
	}
}

func (w *layoutWriter) add(order uint64, value record.Encoder) {
	w.scanner.value = value
	w.err = cmp.Or(w.err, w.scanner.sorters[Layout].Add(w.key, order, value))
}

func (w *layoutWriter) Pair(request, capture int64) {
	if w.damaged[capture] {
		capture = 0
	}
	w.add(record.PairOrder(request), w.scanner.value[:0].Int(capture))
}

func (w *layoutWriter) Record(r *ingest.Record) {
	placed := record.Placed{Offset: r.Offset, Length: r.Length, Start: r.Start, End: r.End}
	switch {
	case r.IsDamaged:
		placed.Role, w.damaged[r.Number] = record.RoleDamaged, true
	case r.IsInfo:
		placed.Role = record.RoleInfo
	case !r.IsWeb:
		placed.Role, placed.Owner = record.RoleOther, w.ownerOf(r)
	}
	if r.IsWeb {
		placed.URL, placed.ID = r.Target, r.ID
		w.numbers[record.HashOf(r.Target)] = r.Number
	}
	if !r.IsInfo {
		w.remember(r)
	}
	if r.Offset < 0 && !w.hasSharedMembers {
		w.hasSharedMembers = true
		w.add(record.OrderOfSharedMembers, nil)
	}
	w.add(record.PlacedOrder(r.Number), placed.Append(w.scanner.value[:0]))
}

func (w *layoutWriter) remember(r *ingest.Record) {
	if len(w.numbers) >= maxRemembered {
		w.numbers, w.olderNumbers = map[record.Hash]int64{}, w.numbers
	}
	if len(w.awaited) >= maxRemembered {
		clear(w.awaited)
	}
	id := record.HashOf(r.ID)
	w.numbers[id] = r.Number
	for _, earlier := range w.awaited[id] {
		w.Pair(earlier, r.Number)
	}
	delete(w.awaited, id)
}

// numberOf returns that of the latest record with an ID or a target, or 0.
func (w *layoutWriter) numberOf(name string) int64 {
	hash := record.HashOf(name)
	return cmp.Or(w.numbers[hash], w.olderNumbers[hash])
}

// describedURL returns a target without the labels that name a page's text, screenshot or video, as in
// "urn:text:https://…" and "youtube-dl:00001:https://…".
func describedURL(target string) string {
	scheme, _, isURL := strings.Cut(target, "://")
	if !isURL {
		return target
	}
	return target[strings.LastIndexByte(scheme, ':')+1:]
}

// ownerOf returns the number of the record that r belongs to. If there is none, it has r judged by itself.
func (w *layoutWriter) ownerOf(r *ingest.Record) int64 {
	for _, link := range r.Links {
		if number := w.numberOf(link); number != 0 {
			return number
		}
		id := record.HashOf(link)
		w.awaited[id] = append(w.awaited[id], r.Number)
	}
	url := describedURL(r.Target)
	if number := w.numberOf(url); number != 0 && url != "" {
		return number
	}
	if u, ok := weburl.Parse(url); ok {
		c := record.Capture{Identity: w.scanner.next, URL: url, Path: u.Path, Time: r.Time}
		c.Ordinal = r.Number
		w.scanner.setOrigin(u.Origin)
		w.err = cmp.Or(w.err, w.scanner.noteHost(), w.scanner.addAsRow(c))
	}
	return 0
}

// addAsRow has a record of the current origin judged, though it is no capture.
func (s *scanner) addAsRow(c record.Capture) error {
	c.Type, c.ID = ingest.Listed, 0
	return s.addCapture(&c, record.RowOrder(c.Path))
}
