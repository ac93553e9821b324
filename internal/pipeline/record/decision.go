package record

// A Ground is why a filter might remove a row. Where a row has several, the last counts.
type Ground uint8

// The grounds.
const (
	GroundNone        Ground = iota // allowed for every agent
	GroundUnknown                   // no verdict for some agent
	GroundUnreachable               // disallowed by an outage, which is no opt-out
	GroundReserved                  // a statement opts out of AI training
	GroundRule                      // disallowed by a line

	GroundCount
)

// A Decision is what a filter found for one row. Its group is the input's key,
// and its order the row's number.
type Decision struct {
	Ground Ground
	Remove bool
	Domain string
	Agents []int // those for which it is disallowed
}

// Append appends the decision as a record.
func (d *Decision) Append(e Encoder) Encoder {
	e = e.Uint(uint64(d.Ground)).Flags(d.Remove).Text(d.Domain)
	for _, agent := range d.Agents {
		e = e.Uint(uint64(agent))
	}
	return e
}

// Decode reads a record into d.
func (d *Decision) Decode(value []byte) {
	from := Decoder(value)
	d.Ground = Ground(from.Uint())
	from.Flags(&d.Remove)
	d.Domain, d.Agents = from.textLike(d.Domain), d.Agents[:0]
	for len(from) > 0 {
		d.Agents = append(d.Agents, int(from.Uint()))
	}
}
