package bodies

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func TestDecodeCopy(t *testing.T) {
	const rules = "Disallow: /café\n"
	inUTF16 := func(order unicode.Endianness, text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	long := strings.Repeat("#", CopyLimit)
	for saved, want := range map[string]string{
		rules:                                        rules,
		inUTF16(unicode.LittleEndian, rules):         rules,
		inUTF16(unicode.BigEndian, rules):            rules,
		"ï»¿Disallow: /cafÃ©\n":                      rules,
		"\uFEFFï»¿" + rules:                          rules,
		inUTF16(unicode.LittleEndian, "ï»¿"+rules):   rules,
		"ï»¿" + rules:                                rules,
		inUTF16(unicode.BigEndian, long)[:CopyLimit]: long[:robots.RFC9309.SizeLimit()+1],
	} {
		if got := string(DecodeCopy([]byte(saved))); got != want {
			t.Errorf("%.40q gives %d bytes, %.40q", saved, len(got), got)
		}
	}
}
