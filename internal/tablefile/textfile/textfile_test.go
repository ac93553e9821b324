package textfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/robotsaudit/robotsaudit/internal/compression"
)

func scan(t *testing.T, r io.Reader) (s *Scanner, lines []string) {
	t.Helper()
	s, err := NewScanner(r, compression.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	for {
		end, whole := s.EndOfLine(0)
		if end == 0 || !whole {
			return s, lines
		}
		lines = append(lines, string(s.Window()[:end]))
		s.Advance(end)
	}
}

func TestLineEnds(t *testing.T) {
	for name, want := range map[string][]string{
		"Unix":                {"a\n", "b\n", "c"},
		"Windows":             {"a\r\n", "b\r\n"},
		"doubled by Python":   {"a\r\r\n", "b\r\r\n"},
		"old Mac":             {"a\r", "b\r", "c"},
		"old Mac with a file": {"site,body\r", "a,\"1\n2\n3\n\"\r"},
		"a stray return":      {"a\rb\n", "c\n", "d\n"},
		"longer than a read":  {strings.Repeat("a", 5*bufferSize) + "\n", "b\n"},
	} {
		if _, got := scan(t, iotest.HalfReader(strings.NewReader(strings.Join(want, "")))); !slices.Equal(got, want) {
			t.Errorf("%s: got %.50q", name, got)
		}
	}
}

func TestEveryLayoutIsReadAsItWasWritten(t *testing.T) {
	want := []string{"café 🙂\n", "b\n"}
	layouts := []Layout{{}, {hasBOM: true}}
	for _, known := range byteOrderMarks {
		layouts = append(layouts, Layout{encoding: known.encoding, hasBOM: true})
	}
	for _, layout := range layouts {
		for _, layout.Compression = range []compression.Format{
			compression.None, compression.Gzip, compression.Zstd, compression.XZ,
		} {
			var file bytes.Buffer
			w, err := layout.NewWriter(&file)
			if err != nil {
				t.Fatal(err)
			}
			_, err = w.WriteString(strings.Join(want, ""))
			if err := errors.Join(err, w.Close()); err != nil {
				t.Fatal(err)
			}
			if s, got := scan(t, &file); !slices.Equal(got, want) || s.Layout != layout {
				t.Errorf("%+v: got %q in %+v", layout, got, s.Layout)
			}
		}
	}
}

func TestAFailureIsNotTheEndOfTheText(t *testing.T) {
	for _, text := range []string{"", "a\nb"} {
		s, lines := scan(t, io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrClosedPipe)))
		if !errors.Is(s.Err(), io.ErrClosedPipe) || len(lines) != strings.Count(text, "\n") {
			t.Errorf("%q: got %q, %v", text, lines, s.Err())
		}
	}
}
