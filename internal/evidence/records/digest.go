package records

import (
	"bufio"
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"io"
	"net/http/httputil"
	"slices"
	"strings"
)

const (
	blockDigest   = "WARC-Block-Digest"
	payloadDigest = "WARC-Payload-Digest"
)

// Digests names the fields whose digest the record matches, and those whose digest it does not.
// A digest that cannot be checked is in neither.
type Digests struct {
	Matched, Failed []string
}

var algorithms = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224,
	"sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
}

// parseDigest reads a labelled digest. WARC does not fix how the sum is written, so each usual way
// is tried. The sum is nil if the algorithm is unknown, or the text is no sum of that algorithm.
func parseDigest(labelled string) (algorithm func() hash.Hash, sum []byte) {
	label, text, _ := strings.Cut(labelled, ":")
	algorithm = algorithms[strings.ReplaceAll(strings.ToLower(label), "-", "")]
	if algorithm == nil {
		return nil, nil
	}
	text = strings.TrimRight(strings.TrimSpace(text), "=")
	fromBase32 := func(s string) ([]byte, error) {
		return base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(strings.ToUpper(s))
	}
	for _, decode := range []func(string) ([]byte, error){
		hex.DecodeString, fromBase32, base64.RawStdEncoding.DecodeString, base64.RawURLEncoding.DecodeString,
	} {
		if sum, err := decode(text); err == nil && len(sum) == algorithm().Size() {
			return algorithm, sum
		}
	}
	return nil, nil
}

// DigestKey returns the same string for every spelling of a digest.
func DigestKey(labelled string) string {
	if _, sum := parseDigest(labelled); sum != nil {
		return string(sum)
	}
	return labelled
}

// A summer compares the bytes that it is given with a stated sum. The zero value has none, and does nothing.
type summer struct {
	stated []byte
	hash   hash.Hash
}

func newSummer(labelled string) summer {
	algorithm, sum := parseDigest(labelled)
	if sum == nil {
		return summer{}
	}
	return summer{sum, algorithm()}
}

func (s summer) Write(p []byte) (int, error) {
	if s.hash == nil {
		return len(p), nil
	}
	return s.hash.Write(p)
}

func (s summer) matches() bool { return s.hash != nil && bytes.Equal(s.hash.Sum(nil), s.stated) }

// A digester checks a record's digests. Writers disagree on whether a payload includes
// its chunking, so the payload is summed both ways.
type digester struct {
	block, payload, unchunked summer
}

// HasDigests reports whether the record states a digest that can be checked.
func (h *Header) HasDigests() bool {
	d := newDigester(h)
	return d.block.hash != nil || d.payload.hash != nil
}

func newDigester(h *Header) *digester {
	d := new(digester)
	// The digests of a revisit or a truncated record often describe bytes that the record does not hold.
	if h.Type() == "revisit" || h.Get("WARC-Truncated") != "" {
		return d
	}
	d.block = newSummer(h.Get(blockDigest))
	if h.Get("WARC-Segment-Number") == "" { // The payload digest of a segment is that of all the segments.
		d.payload, d.unchunked = newSummer(h.Get(payloadDigest)), newSummer(h.Get(payloadDigest))
	}
	return d
}

// readPayload reads the payload to its end. The caller learns of a failure when it reads on.
func (d *digester) readPayload(payload io.Reader, c *Content) {
	if c.HeadErr != nil { // It is not known where the payload starts.
		d.payload, d.unchunked = summer{}, summer{}
	}
	payload = io.TeeReader(payload, d.payload)
	if slices.Contains(c.codings(), "chunked") {
		chunks := bufio.NewReader(payload)
		if _, err := io.Copy(d.unchunked, httputil.NewChunkedReader(chunks)); err == nil {
			kept := &prefixWriter{limit: maxHeaderBytes}
			c.afterChunks, _ = io.Copy(kept, chunks)
			c.trailer = kept.data
		}
	} else {
		d.unchunked = summer{}
	}
	_, _ = io.Copy(io.Discard, payload)
	c.digestCoversTrailer = d.payload.matches()
}

func (d *digester) outcome() (digests Digests) {
	add := func(field string, isChecked, matches bool) {
		switch {
		case matches:
			digests.Matched = append(digests.Matched, field)
		case isChecked:
			digests.Failed = append(digests.Failed, field)
		}
	}
	add(blockDigest, d.block.hash != nil, d.block.matches())
	add(payloadDigest, d.payload.hash != nil, d.payload.matches() || d.unchunked.matches())
	return digests
}
