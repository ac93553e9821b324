package stream

import "bytes"

var traces = [...]string{"WARC-Type:", "WARC-Target-URI:", "WARC-Record-ID:", "Content-Length:", "HTTP/1.", Gzip.magic, Zstd.magic}

// HasRemains reports whether data, which gave no record, shows signs of having held one.
// If it does not, it is junk.
func HasRemains(data []byte) bool {
	for _, trace := range traces {
		if bytes.Contains(data, []byte(trace)) {
			return true
		}
	}
	return HasZeroedStretch(data)
}

const minZeroedStretch = 16

// HasZeroedStretch reports whether data has a run of zeros such as a lost sector leaves.
func HasZeroedStretch(data []byte) bool {
	var zeros [minZeroedStretch]byte
	return bytes.IndexByte(data, 0) >= 0 && bytes.Contains(data, zeros[:])
}

// A ZeroWatch looks for a zeroed stretch in bytes that come in parts. It counts
// one only once it has ended: endless zeros are content, not a lost sector.
type ZeroWatch struct {
	Found bool
	run   int
}

// Add takes the next bytes, and whether they are the last.
func (w *ZeroWatch) Add(data []byte, isLast bool) {
	if w.run > 0 || bytes.IndexByte(data, 0) >= 0 {
		for _, c := range data {
			if c == 0 {
				w.run++
			} else {
				w.Found, w.run = w.Found || w.run >= minZeroedStretch, 0
			}
		}
	}
	w.Found = w.Found || isLast && w.run >= minZeroedStretch
}
