package ingest

import "fmt"

// A Damage is a fault in the input. After Reader.Next returns one, reading can go on.
type Damage struct {
	File   string
	Offset int64  // -1 when the fault has no place in the file
	Code   string // the kind of fault, as listed in the manual
	Detail string
	Lost   bool // records were or may have been lost

	// Suspect is the capture that a lost record seemed to be, where its header
	// could be read. It cannot be trusted, and Next does not return it.
	Suspect *Capture
}

// Error names the file, the place and the fault.
func (d *Damage) Error() string {
	if d.Offset < 0 {
		return fmt.Sprintf("%s: %s", d.File, d.Detail)
	}
	return fmt.Sprintf("%s at byte %d: %s", d.File, d.Offset, d.Detail)
}
