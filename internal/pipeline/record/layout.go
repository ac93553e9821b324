package record

// A RecordRole says how a filter decides on a record of an archive.
type RecordRole uint8

// The roles.
const (
	// RoleCapture is that of a capture, or of a request, which is one unless a capture has it.
	RoleCapture RecordRole = iota
	RoleInfo               // describes the file
	RoleOther              // goes with its Owner, or else is judged by the URL that it describes, if any
	RoleDamaged            // is cut short or corrupt, and would stop a reader of the kept file
)

// A Placed is one record of an archive that a filter copies. Its group is the input's key.
type Placed struct {
	Role RecordRole
	// Owner is the number of an earlier record that it belongs to, or 0.
	Owner int64
	// Offset and Length are -1 if it has no member of its own. Start and End count uncompressed bytes.
	Offset, Length, Start, End int64
	URL, ID                    string // of a capture
}

// The layout of an archive is sorted by the numbers of its records, which start at 1. A request's Pair comes just
// before its Placed.
const (
	// OrderOfSharedMembers is that of an empty record, which says that some Placed has no Offset.
	OrderOfSharedMembers = 0
	placedBit            = 1
)

// PairOrder is the order of the record that gives a request, or a description that comes first, the number of its
// capture, as one Int. That is 0 if the capture is damaged.
func PairOrder(number int64) uint64 { return uint64(number) << 1 }

// PlacedOrder is the order of a Placed with that number.
func PlacedOrder(number int64) uint64 { return PairOrder(number) | placedBit }

// SplitLayoutOrder returns the number of the record that an order is about, and whether it is that of a Placed.
func SplitLayoutOrder(order uint64) (number int64, isPlaced bool) {
	return int64(order >> 1), order&placedBit != 0
}

// Append appends p as a record.
func (p *Placed) Append(e Encoder) Encoder {
	return e.Uint(uint64(p.Role)).Int(p.Owner).Int(p.Offset).Int(p.Length).Int(p.Start).Int(p.End - p.Start).
		Text(p.URL).Text(p.ID)
}

// Decode reads a record into p.
func (p *Placed) Decode(value []byte) {
	d := NewDecoder(value)
	p.Role, p.Owner, p.Offset, p.Length, p.Start = RecordRole(d.Uint()), d.Int(), d.Int(), d.Int(), d.Int()
	p.End, p.URL, p.ID = p.Start+d.Int(), d.Text(), d.Text()
}
