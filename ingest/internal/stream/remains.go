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

// HasZeroedStretch reports whether data has a run of zeros such as a lost sector leaves.
func HasZeroedStretch(data []byte) bool {
	var zeros [16]byte
	return bytes.IndexByte(data, 0) >= 0 && bytes.Contains(data, zeros[:])
}
