package record

import (
	"bytes"
	"crypto/md5"  //nolint:gosec // The archive chooses the algorithm.
	"crypto/sha1" //nolint:gosec // The archive chooses the algorithm.
	"crypto/sha256"
	"crypto/sha512"
	"hash"
)

var algorithms = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New,
	"sha384": sha512.New384, "sha512": sha512.New,
}

// A BlockDigest checks a block against its WARC-Block-Digest. It can be used for one record after another.
type BlockDigest struct {
	stated, statedPayload []byte // copies of the header's fields; stated is empty if it is not to be checked
	scratch, sum, got     []byte
	want                  []byte // in base 32, as part of scratch
	algorithm             string
	hash                  hash.Hash
}

// Reset notes the digest in h. Writers do not agree on what is digested in a revisit, a truncated record
// or a segment, so theirs are left out.
func (d *BlockDigest) Reset(h *Header) {
	d.stated = d.stated[:0]
	if h.Type != Revisit && h.Truncated == nil && h.Segment == 0 {
		d.stated = append(d.stated, h.BlockDigest...)
		d.statedPayload = append(d.statedPayload[:0], h.PayloadDigest...)
	}
}

// Start returns the hash to write the block to, or nil if there is no digest that can be checked.
// head is the start of the block, up to the payload.
func (d *BlockDigest) Start(head []byte) hash.Hash {
	// Some writers repeat the payload's digest as that of the block.
	if len(d.stated) == 0 || len(head) > 0 && bytes.Equal(d.stated, d.statedPayload) {
		return nil
	}
	d.scratch = AppendDigest(d.scratch[:0], d.stated)
	algorithm, value, _ := bytes.Cut(d.scratch, []byte(":"))
	if d.hash == nil || d.algorithm != string(algorithm) {
		newHash := algorithms[string(algorithm)]
		if newHash == nil {
			return nil
		}
		d.algorithm, d.hash = string(algorithm), newHash()
	}
	if d.want = value; len(value) != unpaddedBase32.EncodedLen(d.hash.Size()) {
		return nil
	}
	d.hash.Reset()
	d.hash.Write(head)
	return d.hash
}

// Matches reports whether what was written since Start has the stated digest. A writer that miscounts
// the line ends after a block may have digested some of them too, which is no alteration.
// Nor is a digest that cannot be decoded.
func (d *BlockDigest) Matches() bool {
	d.sum = d.hash.Sum(d.sum[:0])
	if d.got = unpaddedBase32.AppendEncode(d.got[:0], d.sum); bytes.Equal(d.got, d.want) {
		return true // Encoding is several times as fast as decoding.
	}
	want, err := unpaddedBase32.AppendDecode(nil, d.want)
	if err != nil || len(want) != len(d.sum) {
		return true
	}
	for rest := []byte(WARC.terminator); !bytes.Equal(d.hash.Sum(nil), want); rest = rest[1:] {
		if len(rest) == 0 {
			return false
		}
		d.hash.Write(rest[:1])
	}
	return true
}
