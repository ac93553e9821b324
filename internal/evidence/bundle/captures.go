package bundle

import "cmp"

// The values of the note column, which says why a capture has no record in the bundle.
const (
	noteNoRecord = "no record: it is a row of a log, a table or a HAR"
	noteLeftOut  = "record left out: its verdict rests on records that the bundle cannot hold"
)

// writeCaptures writes the list of the selected captures, each with its record's digest or why it has none.
func (b *builder) writeCaptures() (err error) {
	digests, err := b.digests.sorted()
	if err != nil {
		return err
	}
	defer closeInto(&err, digests)
	list, err := createList(b.path(findingsFile), new(listedCapture).cells())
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
		listed := listedCaptureOf(row)
		if fetch := h.ByID[row.RobotsID]; fetch != nil {
			listed.RobotsSHA256 = fetch.BodySHA256
		}
		switch number++; {
		case digests.valid && digests.order == uint64(number):
			listed.RecordSHA256 = *digests.value
			digests.next()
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
