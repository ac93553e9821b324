package inflate

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

func TestInputFollowsTheFile(t *testing.T) {
	const start = 77
	rng := seeded()
	file := sample(rng, 3<<20)
	for _, r := range []io.Reader{bytes.NewReader(file), choppy{bytes.NewReader(file), rng}} {
		in := newInput(r, start)
		for at, farthest := 0, 0; at < len(file); {
			n := rng.IntN(1 << rng.IntN(21))
			data, err := in.Peek(n)
			if !bytes.HasPrefix(file[at:], data) || len(data) < min(n, len(file)-at) ||
				errors.Is(err, io.EOF) != (len(data) < n) {
				t.Fatalf("Peek(%d) at %d: %d bytes, %v", n, at, len(data), err)
			}
			step := min(rng.IntN(n+1), len(data))
			in.Discard(step)
			at += step
			farthest = max(farthest, at)
			back := max(at-rng.IntN(1<<rng.IntN(18)), 0)
			if in.Rewind(start + int64(back)) {
				at = back
			} else if farthest-back <= rewindSize {
				t.Fatalf("cannot rewind from %d to %d", at, back)
			}
			if in.Rewind(start-1) || in.Rewind(in.Offset()+1) || in.Offset() != start+int64(at) {
				t.Fatalf("offset %d, want %d", in.Offset(), start+at)
			}
		}
	}
}

type stalled struct{}

func (stalled) Read([]byte) (int, error) { return 0, nil }

func TestInputGivesUpOnAStalledReader(t *testing.T) {
	if _, err := newInput(stalled{}, 0).Peek(1); !errors.Is(err, io.ErrNoProgress) {
		t.Error(err)
	}
}

func newInput(r io.Reader, offset int64) *Input {
	in := new(Input)
	in.Reset(r, offset)
	return in
}
