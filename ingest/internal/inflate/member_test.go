package inflate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	kgzip "github.com/klauspost/compress/gzip"
)

const plainHeader = magic + "\x00\x00\x00\x00\x00\x00\xff"

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1951, 1952)) }

// sample returns n bytes that mix noise, skewed literals (for long codewords),
// short periods and matches of all lengths and distances.
func sample(rng *rand.Rand, n int) []byte {
	var data []byte
	kinds := 1 + rng.IntN(31)
	for len(data) < n {
		kind, size := rng.IntN(5), 1+rng.IntN(1<<rng.IntN(10))
		if kinds>>kind&1 == 0 && len(data) > 0 {
			continue
		}
		dist := 1 + rng.IntN(1<<rng.IntN(16))
		if kind == 4 {
			dist = 1 + rng.IntN(40)
		}
		for range size {
			switch {
			case kind == 0:
				data = append(data, byte(rng.Uint32()))
			case kind == 1:
				data = append(data, byte(rng.ExpFloat64()*6))
			case kind == 2 || dist > len(data):
				data = append(data, "etaoin shrdlu"[rng.IntN(13)])
			default:
				data = append(data, data[len(data)-dist])
			}
		}
	}
	return data[:n]
}

// compress writes data as one member, with a random writer, level and flushes.
func compress(t testing.TB, rng *rand.Rand, data []byte) []byte {
	t.Helper()
	var member bytes.Buffer
	var w interface {
		io.WriteCloser
		Flush() error
	}
	var err error
	if level := rng.IntN(12) - 2; rng.IntN(2) == 0 {
		w, err = gzip.NewWriterLevel(&member, level)
	} else {
		w, err = kgzip.NewWriterLevel(&member, level)
	}
	for flushes := rng.IntN(3) * rng.IntN(3); flushes > 0 && err == nil; flushes-- {
		n := rng.IntN(len(data) + 1)
		_, err = w.Write(data[:n])
		data, err = data[n:], errors.Join(err, w.Flush())
	}
	if err == nil {
		_, err = w.Write(data)
	}
	if err != nil || w.Close() != nil {
		t.Fatal("cannot compress:", err)
	}
	return member.Bytes()
}

func trailer(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)), uint32(len(data)))
}

// readMember decodes the member at in's position. A sound one gives no error.
func readMember(m *Member, in *Input, limit int) ([]byte, error) {
	var all []byte
	err := m.Start(in)
	for err == nil {
		var data []byte
		data, err = m.Next(limit)
		all = append(all, data...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, err
}

// choppy returns a few bytes at a time.
type choppy struct {
	io.Reader
	rng *rand.Rand
}

func (c choppy) Read(p []byte) (int, error) {
	return c.Reader.Read(p[:min(len(p), c.rng.IntN(700))])
}

func TestRoundTrip(t *testing.T) {
	eachImplementation(t, func(t *testing.T) {
		rng := seeded()
		var m Member
		in := NewInput(nil, 0)
		for round := range 60 {
			var file []byte
			var want [][]byte
			var ends []int64
			for range 4 {
				data := sample(rng, rng.IntN(1<<rng.IntN(21)))
				file = append(file, compress(t, rng, data)...)
				want, ends = append(want, data), append(ends, 1000+int64(len(file)))
			}
			r := io.Reader(bytes.NewReader(file))
			in.Reset([]io.Reader{r, iotest.OneByteReader(r), iotest.DataErrReader(r), choppy{r, rng}}[round%4], 1000)
			for i := range want {
				got, err := readMember(&m, in, rng.IntN(1<<rng.IntN(21)))
				if err != nil || !bytes.Equal(got, want[i]) || in.Offset() != ends[i] {
					t.Fatalf("round %d, member %d: %d bytes to offset %d, %v; want %d to %d",
						round, i, len(got), in.Offset(), err, len(want[i]), ends[i])
				}
			}
		}
	})
}

// checkAgainstFlate holds the decoder to compress/flate's view of any bytes.
func checkAgainstFlate(t *testing.T, m *Member, in *Input, stream []byte, limit int) {
	t.Helper()
	rest := bytes.NewReader(stream)
	want, wantErr := io.ReadAll(flate.NewReader(rest))
	member := slices.Concat([]byte(plainHeader), stream)
	if wantErr == nil {
		member = append(member[:len(member)-rest.Len()], trailer(want)...)
	}
	in.Reset(bytes.NewReader(member), 0)
	got, err := readMember(m, in, limit)
	var agree bool
	switch {
	case wantErr == nil:
		agree = err == nil && bytes.Equal(got, want) && in.Offset() == int64(len(member))
	case errors.Is(wantErr, io.ErrUnexpectedEOF):
		// compress/flate gives up a few bits early, and finds some faults later.
		agree = (errors.Is(err, ErrCut) || errors.Is(err, ErrCorrupt) || errors.Is(err, ErrChecksum)) && bytes.HasPrefix(got, want)
	default:
		agree = (errors.Is(err, ErrCorrupt) || errors.Is(err, ErrCut) && rest.Len() == 0) && bytes.Equal(got, want)
	}
	if !agree {
		t.Fatalf("got %d bytes, %v; compress/flate has %d, %v; stream %x", len(got), err, len(want), wantErr, stream)
	}
}

func TestCorruptStreams(t *testing.T) {
	eachImplementation(t, func(t *testing.T) {
		rng := seeded()
		var m Member
		in := NewInput(nil, 0)
		for range 100 {
			stream := compress(t, rng, sample(rng, rng.IntN(1<<rng.IntN(14))))[fixedHeaderSize:]
			for range 60 {
				broken := slices.Clone(stream)
				for range 1 + rng.IntN(2) {
					broken[rng.IntN(min(len(broken), 1<<rng.IntN(14)))] ^= 1 << rng.IntN(8)
				}
				checkAgainstFlate(t, &m, in, broken, rng.IntN(500))
			}
		}
	})
}

func TestCutAnywhere(t *testing.T) {
	errDisk := errors.New("disk failed")
	eachImplementation(t, func(t *testing.T) {
		rng := seeded()
		var m Member
		in := NewInput(nil, 0)
		for range 30 {
			want := sample(rng, rng.IntN(1500))
			member := compress(t, rng, want)
			for n := range member {
				for ending, wantErr := range map[error]error{io.EOF: ErrCut, errDisk: errDisk} {
					in.Reset(io.MultiReader(bytes.NewReader(member[:n]), iotest.ErrReader(ending)), 0)
					got, err := readMember(&m, in, 0)
					if !errors.Is(err, wantErr) || !bytes.HasPrefix(want, got) || n >= len(member)-trailerSize && len(got) != len(want) {
						t.Fatalf("cut at %d of %d: %d bytes, %v; want %v", n, len(member), len(got), err, wantErr)
					}
					if data, again := m.Next(0); len(data) > 0 || !errors.Is(again, wantErr) {
						t.Fatalf("after %v: %d bytes, %v", err, len(data), again)
					}
				}
			}
		}
	})
}

func eachImplementation(t *testing.T, test func(*testing.T)) { test(t) }
