package bundle

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// The values of the note column, which says why a capture has no record in the bundle.
const (
	noteNoRecord = "no record: it is a row of a log, a table or a HAR"
	noteLeftOut  = "record left out: its verdict rests on records that the bundle cannot hold"
)

// A foundCapture is what the sources hold of a listed capture: a record, or a line of a log.
type foundCapture struct {
	RecordSHA256 string
	Line         history.WrittenLine
}

func (f *foundCapture) addTo(listed *listedCapture) {
	if listed.RecordSHA256 = f.RecordSHA256; f.RecordSHA256 != "" {
		return
	}
	var fields strings.Builder
	encoder := plaintext.NewJSONEncoder(&fields)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(f.Line.Fields) // Strings can always be encoded.
	listed.Line, listed.AsWritten = strconv.FormatInt(f.Line.Number, 10), strings.TrimSpace(fields.String())
	listed.Note = noteNoRecord
}

// writeCaptures writes the list of the selected captures, each with its record's digest or why it has none.
func (b *builder) writeCaptures() (err error) {
	found, err := b.found.sorted()
	if err != nil {
		return err
	}
	defer closeInto(&err, found)
	list, err := createList(b.path(auditFolder+findingsFile), new(listedCapture).cells())
	if err != nil {
		return err
	}
	defer closeInto(&err, list)
	var number int
	for row, err := range b.selection.rows() {
		if err = cmp.Or(err, b.ctx.Err()); err != nil {
			return err
		}
		h, err := b.histories.Of(rulesOrigin(row))
		if err != nil {
			return err
		}
		row.File, row.URL, row.UserAgent = b.names.Of(row.File), b.shown(row.URL), b.shown(row.UserAgent)
		listed := listedCaptureOf(row)
		if fetch := h.ByID[row.RobotsID]; fetch != nil {
			listed.RobotsSHA256 = fetch.BodySHA256
		}
		switch number++; {
		case found.valid && found.order == uint64(number):
			found.value.addTo(&listed)
			found.next()
		case b.leftOut[number]:
			listed.Note = noteLeftOut
		default:
			listed.Note = noteNoRecord
		}
		if err := list.write(listed.cells()); err != nil {
			return err
		}
	}
	return nil
}
