package record

import (
	"bytes"
	"crypto/sha256"

	"github.com/robotsaudit/robotsaudit/internal/spill"
)

// A SharedBody stands for a body that many fetches end in, such as the revisits of one file or the redirects
// to it. The body is stored once, as the only record of a run.
type SharedBody struct {
	Digest [sha256.Size]byte
	Run    spill.SortedFile
}

// Read returns the body.
func (b *SharedBody) Read(read spill.ReadFunc) (body []byte, _ error) {
	err := spill.Probe(read, b.Run, nil, func(r *spill.Record) error {
		body = bytes.Clone(r.Value)
		return nil
	})
	return body, err
}

func (e Encoder) sharedBody(b *SharedBody) Encoder {
	return e.Bytes(b.Digest[:]).Text(b.Run.Object).Int(b.Run.Start).Int(b.Run.Footer).Int(b.Run.End)
}

func (d *Decoder) sharedBody() *SharedBody {
	return &SharedBody{
		Digest: [sha256.Size]byte(d.Bytes()),
		Run:    spill.SortedFile{Object: d.Text(), Start: d.Int(), Footer: d.Int(), End: d.Int()},
	}
}

const (
	// A body below leastSharedBytes costs less to copy than the rest of its fetch costs to evaluate.
	leastSharedBytes = 1 << 10
	// maxCopiedBytes is how much the copies of one body may take before it is shared. Reading a shared body may
	// be a request to a server, which is not worth while for the few redirects that most sites have.
	maxCopiedBytes = 64 << 10
	// maxBodiesCounted bounds a BodySharer's memory. The fetches of one body mostly come together, so few are needed.
	maxBodiesCounted = 4096
)

// A BodySharer keeps a body from being spilled with every fetch that ends in it.
// It tells bodies apart by a key that its caller has at hand, since hashing them would cost as much as copying.
type BodySharer[Key comparable] struct {
	runs *spill.Writer
	uses map[Key]bodyUse
}

type bodyUse struct {
	copiedBytes int
	shared      *SharedBody
}

// NewBodySharer returns a BodySharer that stores bodies in the object where their fetches go.
func NewBodySharer[Key comparable](runs *spill.Writer) *BodySharer[Key] {
	return &BodySharer[Key]{runs: runs, uses: map[Key]bodyUse{}}
}

// Share replaces the fetch's Body with a SharedBody, if enough copies of it have been made.
// Fetches with the same key must have the same body.
func (s *BodySharer[Key]) Share(key Key, f *Fetch) (err error) {
	if len(f.Body) < leastSharedBytes {
		return nil
	}
	use, isCounted := s.uses[key]
	if !isCounted && len(s.uses) == maxBodiesCounted {
		clear(s.uses)
	}
	switch {
	case use.copiedBytes < maxCopiedBytes:
		use.copiedBytes += len(f.Body)
	case use.shared == nil:
		if use.shared, err = s.store(f.Body); err != nil {
			return err
		}
	}
	s.uses[key] = use
	if use.shared != nil {
		f.Body, f.Shared = nil, use.shared
	}
	return nil
}

func (s *BodySharer[Key]) store(body []byte) (*SharedBody, error) {
	run, err := s.runs.WriteValue(body)
	return &SharedBody{Digest: sha256.Sum256(body), Run: run}, err
}
