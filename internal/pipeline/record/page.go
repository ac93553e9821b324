package record

import (
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A Page holds the opt-out statements of an archived page, for the rows of a corpus that have its URL.
// To bring the two together, an origin's pages and rows are sorted by path instead of by time.
type Page struct {
	URL        string
	Time       time.Time
	Statements []analyze.Statement
}

// PageOrder is the order of a Page with that path. It is even, and comes just before RowOrder.
func PageOrder(path string) uint64 {
	var key [256]byte
	return xxhash.Sum64(weburl.AppendPathKey(key[:0], path)) &^ 1
}

// RowOrder is the order of a row with that path, where rows are sorted by path.
func RowOrder(path string) uint64 { return PageOrder(path) + 1 }

// Append appends the page as a record.
func (p *Page) Append(e Encoder) Encoder {
	return append(e, byte(KindPage)).Text(p.URL).time(p.Time).statements(p.Statements)
}

// DecodePage reads a record.
func DecodePage(value []byte) Page {
	d := NewDecoder(value[1:])
	return Page{d.Text(), d.time(), d.statements()}
}
