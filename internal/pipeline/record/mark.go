package record

import (
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A Mark has the order just before the captures that it is about. In an audit it
// names a hop of a fetch, which is exempt. In a filter it holds what an archived
// page says of itself, for the corpus's rows with that URL.
type Mark struct {
	URL        string
	Time       time.Time
	Statements []signals.Statement
}

// Append appends the mark as a record.
func (m *Mark) Append(e Encoder) Encoder {
	return append(e, byte(KindMark)).Text(m.URL).time(m.Time).statements(m.Statements)
}

// DecodeMark reads a record.
func DecodeMark(value []byte) Mark {
	d := Decoder(value[1:])
	return Mark{d.Text(), d.time(), d.statements()}
}

// HopOrder is the order of the Mark of a hop at that time.
func HopOrder(t time.Time) uint64 { return OrderOf(t) - 1 }

// PathOrder is the order of a page's Mark in a filter, which needs no order of
// time. The rows with that path have the next order.
func PathOrder(path string) uint64 {
	var key [256]byte
	return xxhash.Sum64(weburl.AppendPathKey(key[:0], path)) &^ 1
}
