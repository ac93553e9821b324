package ingest

import (
	"fmt"

	"github.com/robotsaudit/robotsaudit/internal/problem"
)

// A Damage is a fault in the input. After Reader.Next returns one, reading can go on.
type Damage struct {
	File   string
	Offset int64  // -1 when the fault has no place in the file
	Code   string // the kind of fault, as the problems table spells it, such as "truncated"
	Detail string
	Lost   bool // records were or may have been lost

	// Suspect is the capture that a lost record seemed to be, where its header
	// could be read. It cannot be trusted, and Next does not return it.
	Suspect *Capture
}

func newDamage(file string, f problem.Fault) *Damage {
	return &Damage{File: file, Offset: f.Offset, Code: f.Code, Detail: f.Detail, Lost: f.Lost}
}

// Error names the file, the place and the fault.
func (d *Damage) Error() string {
	if d.Offset < 0 {
		return fmt.Sprintf("%s: %s", d.File, d.Detail)
	}
	return fmt.Sprintf("%s at byte %d: %s", d.File, d.Offset, d.Detail)
}
