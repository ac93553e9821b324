package record

import "time"

// A Hop names a capture that a fetch of robots.txt was redirected to. That capture is exempt.
type Hop struct {
	URL  string
	Time time.Time
}

// Order sorts the hop just before the capture that it names.
func (h *Hop) Order() uint64 { return OrderOf(h.Time) - 1 }

// Append appends the hop as a record.
func (h *Hop) Append(e Encoder) Encoder {
	return append(e, byte(KindHop)).Text(h.URL).time(h.Time)
}

// DecodeHop reads a record.
func DecodeHop(value []byte) Hop {
	d := NewDecoder(value[1:])
	return Hop{d.Text(), d.time()}
}
