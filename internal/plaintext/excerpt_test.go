package plaintext

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestExcerptsAreShortAndPrintable(t *testing.T) {
	for _, unit := range []string{"a", "語", "\xff", "\x1b", "😀"} {
		for pad := range 4 {
			text := strings.Repeat("a", pad) + strings.Repeat(unit, 300)
			for _, got := range []string{Excerpt(text), PathExcerpt(text)} {
				if len(got) > maxExcerpt+len("…") || !utf8.ValidString(got) || !strings.Contains(got, "…") ||
					strings.Contains(got, "\x1b") {
					t.Errorf("%q became %q", unit, got)
				}
			}
		}
	}
}
