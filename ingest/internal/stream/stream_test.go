package stream

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
)

// gzipped returns a member that holds the text as it is, so that a test can change or nest its bytes.
func gzipped(text string) string {
	var member strings.Builder
	w, _ := gzip.NewWriterLevel(&member, gzip.NoCompression)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return member.String()
}

func open(t *testing.T, r io.Reader) *Stream {
	s := Open(NewSource(r))
	t.Cleanup(s.Close)
	s.StartsRecord = func(head []byte) bool { return bytes.HasPrefix(head, []byte("WARC/")) }
	s.Restart(CodecOf(s.Peek(8)), 0)
	return s
}

// trusted returns the bytes that a caller may keep, with the code and offset of each fault in its place.
func trusted(s *Stream) (string, error) {
	var text []byte
	for start := int64(0); ; start = s.Pos() {
		for data := s.Peek(1); len(data) > 0; data = s.Peek(1) {
			text = append(text, data...)
			s.Discard(len(data))
		}
		end := s.Pos()
		fault, untrustedFrom, err := s.Resume()
		if err != nil {
			return string(text), err
		}
		text = text[:len(text)-int(end-max(untrustedFrom, start))]
		text = fmt.Appendf(text, "[%s at %d, lost %t]", fault.Code, fault.Offset, fault.Lost)
	}
}

func TestDamageCostsOnlyItsOwnMember(t *testing.T) {
	a, b, c := gzipped("WARC/a"), gzipped("WARC/b"), gzipped("WARC/c")
	download := gzipped("WARC/outer\r\n\r\n" + gzipped("WARC/nested") + "\r\n\r\n")
	frames, _ := zstd.NewWriter(nil)
	frame := func(text string) string { return string(frames.EncodeAll([]byte(text), nil)) }
	at := fmt.Sprint(" at ", len(a))
	for name, test := range map[string]struct{ file, want string }{
		"plain":           {"WARC/aWARC/b", "WARC/aWARC/b"},
		"gzip":            {a + gzipped("") + b, "WARC/aWARC/b"},
		"zstd":            {frame("WARC/a") + frame("WARC/b"), "WARC/aWARC/b"},
		"junk":            {a + "some text" + c, "WARC/a[junk" + at + ", lost false]WARC/c"},
		"an altered byte": {a + strings.Replace(b, "/b", "/x", 1) + c, "WARC/a[bad_checksum" + at + ", lost true]WARC/c"},
		"a cut":           {a + b[:strings.Index(b, "/b")], "WARC/aWARC[truncated" + at + ", lost true]"},
		"an archive in a damaged payload": {
			a + strings.Replace(download, "outer", "other", 1) + c, "WARC/a[bad_checksum" + at + ", lost true]WARC/c"},
	} {
		for _, r := range []io.Reader{strings.NewReader(test.file), iotest.OneByteReader(strings.NewReader(test.file))} {
			if got, err := trusted(open(t, r)); got != test.want || !errors.Is(err, io.EOF) {
				t.Errorf("%s, from a %T: got %q (%v), want %q", name, r, got, err, test.want)
			}
		}
	}
}

func TestTheSourcesErrorIsNotTakenForDamage(t *testing.T) {
	failure := errors.New("connection reset")
	file := gzipped("WARC/a") + gzipped("WARC/b")[:12]
	got, err := trusted(open(t, io.MultiReader(strings.NewReader(file), iotest.ErrReader(failure))))
	if got != "WARC/a" || !errors.Is(err, failure) {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestOffsetsAreExactOnlyAtTheEdgesOfMembers(t *testing.T) {
	a, empty, b := gzipped("WARC/a"), gzipped(""), gzipped("WARC/b")
	s := open(t, strings.NewReader(a+empty+b))
	var starts, ends []int64
	for len(s.Peek(1)) > 0 {
		if offset, exact := s.Offset(); exact {
			starts = append(starts, offset)
		}
		s.Discard(1)
		if offset, ok := s.End(); ok {
			ends = append(ends, offset)
		}
	}
	if !slices.Equal(starts, []int64{0, int64(len(a + empty))}) ||
		!slices.Equal(ends, []int64{int64(len(a)), int64(len(a + empty + b))}) || s.Checked() != s.Pos() {
		t.Errorf("members start at %v and end at %v; %d bytes are checked", starts, ends, s.Checked())
	}
}

func TestFindMemberPassesOverOnesThatStartNoRecord(t *testing.T) {
	before := gzipped("WARC/a") + gzipped("the rest of a")
	s := open(t, strings.NewReader(before+gzipped("WARC/b")))
	if s.FindMember(Gzip, 1, int64(len(before))) {
		t.Error("it found a member before the one that starts a record")
	}
	if !s.FindMember(Gzip, 1, int64(len(before))+1) || string(s.Peek(6)) != "WARC/b" {
		t.Errorf("it is at %q", s.Peek(6))
	}
}
