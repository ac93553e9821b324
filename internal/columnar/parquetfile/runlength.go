package parquetfile

import (
	"encoding/binary"
	"math/bits"
)

// runLengths holds a page's levels, or its indexes into a dictionary, as runs of equal numbers.
// A column whose rows all have one value then costs the same for any number of them.
type runLengths []struct{ number, count uint32 }

func (r *runLengths) add(number uint32, count int) {
	if last := len(*r) - 1; last >= 0 && (*r)[last].number == number {
		(*r)[last].count += uint32(count)
	} else {
		*r = append(*r, struct{ number, count uint32 }{number, uint32(count)})
	}
}

func (r runLengths) count() (count uint32) {
	for _, run := range r {
		count += run.count
	}
	return count
}

// widthOf returns how many bits the numbers up to a maximum take.
func widthOf(maximum int) int { return bits.Len(uint(max(maximum, 1))) }

// appendEncoded appends the numbers in Parquet's hybrid of run-length encoding and bit-packing. That is a series
// of parts, each after a varint: twice a count and then the number to repeat, or else twice a count of
// groups plus one, and then those groups of eight packed numbers.
func (r runLengths) appendEncoded(dst []byte, width int) []byte {
	least := uint32(max(8, 32/width)) // A shorter run takes less room when it is packed.
	for len(r) > 0 {
		// Only the last group of all may be padded, so a long run first fills the group before it.
		packed, count := 0, uint32(0)
		for ; packed < len(r) && r[packed].count < least+(-count&7); packed++ {
			count += r[packed].count
		}
		if count > 0 {
			dst = binary.AppendUvarint(dst, uint64((count+7)/8)<<1|1)
			dst = r[:min(packed+1, len(r))].appendPacked(dst, width, (count+7)&^7)
		}
		if r = r[packed:]; len(r) > 0 {
			dst = binary.AppendUvarint(dst, uint64(r[0].count-(-count&7))<<1)
			dst = binary.LittleEndian.AppendUint32(dst, r[0].number)[:len(dst)+(width+7)/8]
			r = r[1:]
		}
	}
	return dst
}

// appendPacked packs the first count numbers, with zeros for any that are missing. The count is a multiple of eight.
func (r runLengths) appendPacked(dst []byte, width int, count uint32) []byte {
	end := len(dst) + int(count)/8*width
	var pending uint64
	var size int // of pending, in bits
	for _, run := range r {
		repeats := min(run.count, count)
		count -= repeats
		for range repeats {
			pending |= uint64(run.number) << (size & 63)
			if size += width; size >= 32 {
				dst = binary.LittleEndian.AppendUint32(dst, uint32(pending))
				pending, size = pending>>32, size-32
			}
		}
	}
	for ; len(dst) < end; pending >>= 8 {
		dst = append(dst, byte(pending))
	}
	return dst
}
