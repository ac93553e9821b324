package record

import (
	"encoding/binary"

	"github.com/robotsaudit/robotsaudit/report"
)

// A Problem is a row of the problems table.
type Problem struct {
	Row report.Problem
	// InRow says that it is about the row of a table with that Identity, whose
	// number is known only once all pieces have been read.
	InRow bool
	Identity
}

// InputKey returns the group of records that sort by input.
func InputKey(input int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(input)) }

// Order returns where the problem sorts among those of its input.
func (p *Problem) Order() uint64 {
	if !p.Row.Offset.Valid {
		return 1 << 63
	}
	return uint64(p.Row.Offset.Value)
}

// Append appends the problem as a record.
func (p *Problem) Append(e Encoder) Encoder {
	e = e.Flags(p.Row.Lost, p.InRow).Identity(p.Identity)
	return e.Text(p.Row.File).optional(p.Row.Offset).Text(p.Row.Code).Text(p.Row.Detail)
}

// DecodeProblem reads a record.
func DecodeProblem(value []byte) (p Problem) {
	d := NewDecoder(value)
	d.Flags(&p.Row.Lost, &p.InRow)
	p.Identity = d.Identity()
	p.Row.File, p.Row.Offset = d.Text(), d.optional()
	p.Row.Code, p.Row.Detail = d.Text(), d.Text()
	return p
}
