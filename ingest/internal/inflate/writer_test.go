package inflate

import (
	"math/rand/v2"
	"slices"
)

// streamWriter writes dynamic blocks with any codes. It shares no table with the decoder.
type streamWriter struct {
	bytes   []byte
	size    int // in bits
	decoded int // how many bytes the stream stands for
}

// number writes n bits, the lowest first.
func (w *streamWriter) number(value, n int) {
	for i := range n {
		if w.size%8 == 0 {
			w.bytes = append(w.bytes, 0)
		}
		w.bytes[w.size/8] |= byte(value >> i & 1 << (w.size % 8))
		w.size++
	}
}

// spell writes the zeros and ones in text.
func (w *streamWriter) spell(text string) {
	for _, c := range text {
		if c != ' ' {
			w.number(int(c-'0'), 1)
		}
	}
}

// encoder returns a function that writes a symbol in the code with these lengths.
func (w *streamWriter) encoder(lengths []uint) func(symbol int) {
	words, next := make([]int, len(lengths)), 0
	for length := uint(1); length <= 15; length++ {
		next *= 2
		for symbol := range lengths {
			if lengths[symbol] == length {
				words[symbol] = next
				next++
			}
		}
	}
	return func(symbol int) {
		for i := lengths[symbol]; i > 0; i-- {
			w.number(words[symbol]>>(i-1), 1)
		}
	}
}

// randomCode returns the lengths of a complete code for used of n symbols.
func randomCode(rng *rand.Rand, n, used int, longest uint) []uint {
	lengths := []uint{1, 1}
	for lopsided := rng.IntN(4); len(lengths) < used; {
		i := rng.IntN(len(lengths))
		if rng.IntN(4) < lopsided {
			i = len(lengths) - 1
		}
		if lengths[i] < longest {
			lengths[i]++
			lengths = append(lengths, lengths[i])
		}
	}
	lengths = append(lengths, make([]uint, n-len(lengths))...)
	slices.Sort(lengths)
	for range rng.IntN(2 * n) {
		i, j := rng.IntN(n), rng.IntN(n)
		lengths[i], lengths[j] = lengths[j], lengths[i]
	}
	return lengths
}

// header writes a block's header, with runs that may span both codes.
func (w *streamWriter) header(rng *rand.Rand, last bool, litLen, dist []uint) {
	w.spell(map[bool]string{false: "0 01", true: "1 01"}[last])
	w.number(len(litLen)-257, 5)
	w.number(len(dist)-1, 5)
	w.number(19-4, 4)
	code := randomCode(rng, 19, 19, 7)
	for _, symbol := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15} {
		w.number(int(code[symbol]), 3)
	}
	put, all := w.encoder(code), slices.Concat(litLen, dist)
	for i, run := 0, 0; i < len(all); i += run {
		for run = 1; i+run < len(all) && all[i+run] == all[i] && run < 138 && rng.IntN(60) > 0; {
			run++
		}
		switch {
		case run >= 11 && all[i] == 0:
			put(18)
			w.number(run-11, 7)
		case run >= 3 && i > 0 && all[i-1] == all[i]:
			run = min(run, 6)
			put(16)
			w.number(run-3, 2)
		case run >= 3 && all[i] == 0:
			put(17)
			w.number(run-3, 3)
		default:
			run = 1
			put(int(all[i]))
		}
	}
}

// randomBlock writes a valid block of up to n symbols. Long codewords are as
// likely as short ones.
func (w *streamWriter) randomBlock(rng *rand.Rand, last bool, n int) {
	litLens, dists := 257+rng.IntN(30), 2+rng.IntN(29)
	litLen := randomCode(rng, litLens, litLens-rng.IntN(2)*rng.IntN(litLens), 15)
	dist := randomCode(rng, dists, dists-rng.IntN(2)*rng.IntN(dists), 15)
	if litLen[256] == 0 {
		i := slices.Index(litLen, slices.Max(litLen))
		litLen[256], litLen[i] = litLen[i], 0
	}
	w.header(rng, last, litLen, dist)
	putLitLen, putDist := w.encoder(litLen), w.encoder(dist)
	for range n {
		if symbol := rng.IntN(256); rng.IntN(3) > 0 && litLen[symbol] > 0 {
			putLitLen(symbol)
			w.decoded++
			continue
		}
		l, d := rng.IntN(29), rng.IntN(dists)
		length, lengthBits, lengthExtra := randomInRange(rng, l, 4, 3)
		if l == 28 {
			length, lengthBits = 258, 0
		}
		distance, distBits, distExtra := randomInRange(rng, d, 2, 1)
		if 257+l < litLens && litLen[257+l] > 0 && dist[d] > 0 && distance <= w.decoded {
			putLitLen(257 + l)
			w.number(lengthExtra, lengthBits)
			putDist(d)
			w.number(distExtra, distBits)
			w.decoded += length
		}
	}
	putLitLen(256)
}

// randomInRange picks one of the values of a length or distance symbol, often the last.
func randomInRange(rng *rand.Rand, symbol, group, least int) (value, bits, extra int) {
	if symbol < group {
		return least + symbol, 0, 0
	}
	bits = symbol/group - 1
	extra = min(rng.IntN(2<<bits), 1<<bits-1)
	return least + (group+symbol%group)<<bits + extra, bits, extra
}
