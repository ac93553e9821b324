package record

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/report"
)

// An Encoder appends values to a record.
type Encoder []byte

// Uint appends a number.
func (e Encoder) Uint(n uint64) Encoder { return binary.AppendUvarint(e, n) }

// Int appends a number that may be negative.
func (e Encoder) Int(n int64) Encoder { return binary.AppendVarint(e, n) }

// Text appends a string.
func (e Encoder) Text(s string) Encoder { return append(e.Uint(uint64(len(s))), s...) }

// Bytes appends a byte string.
func (e Encoder) Bytes(b []byte) Encoder { return append(e.Uint(uint64(len(b))), b...) }

// Flags appends up to 64 truth values.
func (e Encoder) Flags(flags ...bool) Encoder {
	var bits uint64
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	return e.Uint(bits)
}

func (e Encoder) time(t time.Time) Encoder { return binary.LittleEndian.AppendUint64(e, OrderOf(t)) }

// hash takes one byte for none. The first byte of any other is odd.
func (e Encoder) hash(h Hash) Encoder {
	if h == 0 {
		return append(e, 0)
	}
	return binary.LittleEndian.AppendUint64(e, uint64(h))
}

func (e Encoder) optional(n report.Optional[int64]) Encoder {
	if !n.Valid {
		return append(e, 0)
	}
	return append(e, 1).Int(n.Value)
}

// A Decoder reads what an Encoder wrote, in the same sequence. Runs are
// checksummed, so it does not look for damage.
type Decoder struct {
	record []byte
	at     int // Moving an index takes a third of the instructions of moving a slice.
}

// NewDecoder returns a Decoder at the start of a record.
func NewDecoder(record []byte) Decoder { return Decoder{record: record} }

// Rest returns what has not been read.
func (d *Decoder) Rest() []byte { return d.record[d.at:] }

// More reports whether anything is left to read.
func (d *Decoder) More() bool { return d.at < len(d.record) }

// Uint reads a number.
func (d *Decoder) Uint() (n uint64) {
	// This is binary.Uvarint without its checks, and so small enough to be inlined.
	for shift := 0; ; shift += 7 {
		b := d.record[d.at]
		d.at++
		if n |= uint64(b&0x7f) << (shift & 63); b < 0x80 {
			return n
		}
	}
}

// Int reads a number that may be negative.
func (d *Decoder) Int() int64 {
	zigzag := d.Uint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Bytes reads a byte string, without copying it.
func (d *Decoder) Bytes() []byte { return d.take(int(d.Uint())) }

func (d *Decoder) take(size int) []byte {
	d.at += size
	return d.record[d.at-size : d.at : d.at]
}

// Text reads a string.
func (d *Decoder) Text() string { return string(d.Bytes()) }

// Flags reads truth values.
func (d *Decoder) Flags(flags ...*bool) {
	bits := d.Uint()
	for i, flag := range flags {
		*flag = bits&(1<<i) != 0
	}
}

// textLike reads a string, and saves the copy if it is the same as last time.
func (d *Decoder) textLike(last string) string {
	if b := d.Bytes(); string(b) != last {
		return string(b)
	}
	return last
}

func (d *Decoder) fixed() uint64 { return binary.LittleEndian.Uint64(d.take(8)) }

func (d *Decoder) time() time.Time { return timeOf(d.fixed()) }

func (d *Decoder) hash() Hash {
	if d.record[d.at] == 0 {
		return Hash(d.Uint())
	}
	return Hash(d.fixed())
}

func (d *Decoder) optional() report.Optional[int64] {
	if d.Uint() == 0 {
		return report.Optional[int64]{}
	}
	return report.Some(d.Int())
}

// A textDecoder cuts its strings from one copy of the record, which saves allocating each.
type textDecoder struct {
	Decoder
	whole string          // ends as the Decoder does
	block strings.Builder // holds whole, and the copies of some records before it
}

// maxBlock is small, since a string that is kept keeps its whole block in memory.
const maxBlock = 1 << 10

// copyAfter makes the copy, of a prefix and the rest of the record, and returns it.
func (d *textDecoder) copyAfter(prefix string) string {
	size := len(prefix) + len(d.Rest())
	if last := d.block.Cap(); last-d.block.Len() < size {
		d.block.Reset()
		d.block.Grow(max(size, min(2*last, maxBlock)))
	}
	d.block.WriteString(prefix)
	d.block.Write(d.Rest())
	d.whole = d.block.String()[d.block.Len()-size:]
	return d.whole
}

// Text reads a string.
func (d *textDecoder) Text() string {
	size := int(d.Uint())
	if size == 0 {
		return "" // An empty part would keep the whole in memory.
	}
	d.at += size
	end := len(d.whole) - (len(d.record) - d.at)
	return d.whole[end-size : end]
}

// OrderOf returns the order of a record with that time, to the microsecond.
// The zero time comes first.
func OrderOf(t time.Time) uint64 {
	if t.IsZero() {
		return 0
	}
	return uint64(t.UnixMicro()) ^ 1<<63
}

func timeOf(order uint64) time.Time {
	if order == 0 {
		return time.Time{}
	}
	return time.UnixMicro(int64(order ^ 1<<63)).UTC()
}

// A Kind is the first byte of a record in the captures or robots stream.
type Kind byte

// The kinds of record.
const (
	KindCapture Kind = iota
	KindHop
	KindPage
	KindExchange
	KindFetch
)

// KindOf returns the kind of an encoded record.
func KindOf(value []byte) Kind { return Kind(value[0]) }
