package ingest

import (
	"io"
	"io/fs"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/compression"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
	"github.com/robotsaudit/robotsaudit/internal/tablefile/logfield"
)

// Options adjust a Reader. The zero value reads a whole input and checks every checksum.
type Options struct {
	// Name is the input's name in captures and errors. It never decides the format.
	Name string

	// Keep, if set, is called for each Response, Revisit and Resource before it is
	// checked, and its result becomes Capture.Kept. head is the raw HTTP head, and
	// payload yields the body without its transfer and content codings; neither may
	// be used after the call. Offset and Length are not yet known. What Keep does
	// not read is not decoded, and a payload that it reads to the end is never skimmed.
	Keep func(c *Capture, head []byte, payload io.Reader) any

	// Watcher, if set, is told of every record of an archive.
	Watcher Watcher

	// Skim skips most of each large gzip member without decoding it, so its checksum is not checked.
	Skim bool

	// URLColumn and TimeColumn name a table's columns. When empty, they are
	// found by their usual names.
	URLColumn, TimeColumn string
	// Columns names a table's other columns, by the roles of --column, such as "user_agent".
	Columns map[string]string
	// Quoting is "standard" or "none", for a TSV file whose quotes could be either.
	Quoting string
	// DateOrder is "dmy" or "mdy", for tables whose dates could be either.
	DateOrder string
	// EveryRow gives a capture for each row of a table, even one that records no request, and even if
	// the table has no column of URLs.
	EveryRow bool
	// MoreURLColumns name further columns of URLs. With EveryRow they and URLColumn may hold lists, each URL gives
	// a capture, and a WebDataset is a table.
	MoreURLColumns []string
	// URLsOnly leaves a table's columns for the client, the referrer and the redirect unread.
	// Each row then gives a capture, even the row of a log that records no request. A time that cannot be read counts
	// as none, so that its capture is still judged.
	URLsOnly bool

	// LogFormat is the name of a log's format, or the string of nginx's log_format or Apache's LogFormat.
	LogFormat string
	// AsWritten sets Capture.Written.
	AsWritten bool
	// Origin, such as "https://example.com", completes the URLs of a log that names no host.
	Origin string
	// Scheme is "http" or "https", for a log that names hosts and no scheme.
	// The default is https, or http on port 80.
	Scheme string

	// MaxWindow is the most memory, in bytes, that the window of zstd or xz may take. 0 stands for 128 MiB.
	MaxWindow int64
	// Reserve, if set, is called before a large window or the buffer of a long row is allocated, with the
	// bytes that those will then take in all. It may wait, so that Readers can share a limit on memory.
	Reserve func(total int64)

	// Piece, if not zero, restricts reading to part of a seekable input.
	Piece Piece

	besideHAR fs.FS // the other files of the zip that the input is in
}

func (o Options) limits() compression.Limits {
	return compression.Limits{MaxWindow: o.MaxWindow, Reserve: o.Reserve}
}

func (o Options) table() tablefile.Options {
	return tablefile.Options{
		URLColumn: o.URLColumn, TimeColumn: o.TimeColumn, Columns: o.Columns, DateOrder: o.DateOrder,
		Quoting: o.Quoting, LogFormat: o.LogFormat, AsWritten: o.AsWritten,
		IsCorpus: o.EveryRow, MoreURLColumns: o.MoreURLColumns, Requests: !o.URLsOnly,
		Defaults: logfield.Defaults{Origin: strings.TrimSuffix(o.Origin, "/"), Scheme: o.Scheme},
		Limits:   o.limits(), From: o.Piece.From, To: o.Piece.To,
	}
}

// A Piece is one of the parts that an input is cut into, so that several
// Readers can share it. A Reader starts at what looks like the first boundary
// at or after From, and stops at the first true boundary at or after To.
// Reader.Span tells where those were. The start is a guess: a piece holds true
// records only if the piece before it ended just there. If not, read it again
// with From at that end, and Exact set. Its captures' Info is a guess too, which
// Reader.SpanInfo lets the caller check and Info correct.
//
// A Reader may look some records past its end, and calls Keep for those too.
//
// An input that cannot be cut is read whole by the piece at 0, and the other
// pieces are empty and lie at its end.
type Piece struct {
	From, To int64
	Exact    bool // From is known to be a boundary, or a capture's Offset
	// Info is the warcinfo in force at From, if Exact is set: that at the end of the piece before, or
	// the capture's own. Such a piece does not go back to look for one.
	Info *ArchiveInfo
}
