package inflate

import "slices"

// fastMargin is how many bytes must be buffered for a turn of a fast loop.
const fastMargin = 32

// An outcome says why a fast loop returned.
type outcome int

const (
	ranOut     outcome = iota // of input or of room
	blockEnded                // and the end-of-block symbol was consumed
	badSymbol                 // an invalid codeword, or a match from before the stream's start
)

// decodeSymbols decodes some of a coded block, and stops soon after window[stop].
func (d *decoder) decodeSymbols(stop int) error {
	at := d.lookAhead(fastMargin)
	if d.in.end-d.in.pos < fastMargin {
		return d.decodeOne(at)
	}
	var result outcome
	at, d.out, result = fastLoop(d.codes, d.in.buf[:d.in.end], at, d.window, d.out, stop)
	d.moveTo(at)
	switch result {
	case blockEnded:
		d.endBlock()
	case badSymbol:
		return ErrCorrupt
	}
	return nil
}

// decodeOne decodes one literal, match or end of block near the end of the input.
// It checks that all the symbol's bits are there before it writes anything.
func (d *decoder) decodeOne(at uint) error {
	next := bitsAt(d.in.buf, at)
	e := d.codes.litLen.lookUp(next)
	at += e.size()
	value, dist := e.value(next), 0
	valid := e&isSpecial == 0 || e.endsBlock()
	if e&(isLiteral|isSpecial) == 0 {
		next >>= e.size()
		distEntry := d.codes.dist.lookUp(next)
		at += distEntry.size()
		dist = distEntry.value(next)
		valid = distEntry&isSpecial == 0 && dist <= d.out
	}
	if err := d.advance(at, valid); err != nil {
		return err
	}
	switch {
	case e&isSpecial != 0:
		d.endBlock()
	case e&isLiteral != 0:
		d.window[d.out] = byte(value)
		d.out++
	default:
		copyMatch(d.window, uint(d.out), uint(dist), uint(value))
		d.out += value
	}
	return nil
}

// fastLoopGo decodes src from bit index at into window from index start. It goes on while the
// output is short of stop and about fastMargin bytes of src are left, which must be so at first.
// With those margins, a turn of the loop needs no other check for the end of either buffer.
//
// No symbol can be looked up before the size of the one before it is known, and that wait sets the
// speed. So each turn looks up the next entry as soon as it can, and refills the bits meanwhile. A match
// consumes at most 48 bits, which leaves enough for that.
func fastLoopGo(c *codes, src []byte, at uint, window *[windowSize]byte, start, stop int) (uint, int, outcome) {
	// The compiler can check fewer bounds if it knows these limits.
	out, outStop := uint(start), min(uint(stop), historySize+chunkSize)
	src = slices.Clip(src)

	b := openBits(src, at)
	e := c.litLen.main(b.next)
	for out < outStop && b.pos+fastMargin-refillSize <= uint(len(src)) {
		b = b.refill(src)
		if e&isLiteral != 0 {
			// One refill covers three literals. Writing them out gives each a branch of its own to predict.
			window[out], out, b = byte(e>>16), out+1, b.skip(e)
			if e = c.litLen.main(b.next); e&isLiteral != 0 {
				window[out], out, b = byte(e>>16), out+1, b.skip(e)
				if e = c.litLen.main(b.next); e&isLiteral != 0 {
					window[out], out, b = byte(e>>16), out+1, b.skip(e)
					e = c.litLen.main(b.next)
					continue
				}
			}
			b = b.refill(src)
		}
		if e&isSpecial != 0 {
			switch {
			case e.endsBlock():
				return b.skip(e).index(), int(out), blockEnded
			case !e.isLink():
				return b.skip(e).index(), int(out), badSymbol
			}
			e = c.litLen.entries[e.value(b.next)]
			continue
		}
		var length, dist uint
		b, length = b.take(e)
		e = c.dist.main(b.next)
		if e&isSpecial != 0 {
			if !e.isLink() {
				return b.skip(e).index(), int(out), badSymbol
			}
			e = c.dist.entries[e.value(b.next)]
		}
		b, dist = b.take(e)
		e = c.litLen.main(b.next)
		switch {
		case dist > out:
			return b.index(), int(out), badSymbol
		case dist >= length && length <= wideCopySize:
			copyWide(window, out, out-dist)
		case dist >= length:
			for to := out; to < out+length; to += wideCopySize {
				copyWide(window, to, to-dist)
			}
		default:
			copyMatch(window, out, dist, length)
		}
		out += length
	}
	return b.index(), int(out), ranOut
}

// A copyUnit is the largest array that the compiler copies without a call on every platform.
type copyUnit = [16]byte

// wideCopySize covers most matches. Copying too much costs less than a branch on the length.
const wideCopySize = 64

// copyWide copies wideCopySize bytes within window. Only those that lay before index to are sure to arrive.
func copyWide(window *[windowSize]byte, to, from uint) {
	dst, src := (*[wideCopySize]byte)(window[to:to+wideCopySize]), (*[wideCopySize]byte)(window[from:from+wideCopySize])
	*(*copyUnit)(dst[0:]) = copyUnit(src[0:])
	*(*copyUnit)(dst[16:]) = copyUnit(src[16:])
	*(*copyUnit)(dst[32:]) = copyUnit(src[32:])
	*(*copyUnit)(dst[48:]) = copyUnit(src[48:])
}

// copyMatch repeats the length bytes that start dist before out. It may write
// a few bytes more.
func copyMatch(window *[windowSize]byte, out, dist, length uint) {
	for end := out + length; out < end; {
		*(*copyUnit)(window[out : out+16]) = copyUnit(window[out-dist : out-dist+16])
		if dist >= 16 {
			out += 16
		} else {
			out, dist = out+dist, 2*dist // The pattern is now twice as wide.
		}
	}
}
