package record

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"reflect"
	"strings"
	"testing"
)

func TestDigestsHaveOneSpelling(t *testing.T) {
	sum := sha256.Sum256([]byte("?>?>"))
	for label, size := range map[string]int{"md5": 16, "sha1": 20, "sha256": 32} {
		value := sum[:size]
		want := label + ":" + unpaddedBase32.EncodeToString(value)
		for _, spelling := range []string{
			hex.EncodeToString(value), strings.ToUpper(hex.EncodeToString(value)),
			base32.StdEncoding.EncodeToString(value), strings.ToLower(unpaddedBase32.EncodeToString(value)),
			base64.StdEncoding.EncodeToString(value), base64.RawURLEncoding.EncodeToString(value),
		} {
			for _, label := range []string{label, strings.Replace(strings.ToUpper(label), "SHA", "SHA-", 1)} {
				if got := AppendDigest(nil, []byte(label+":"+spelling)); string(got) != want {
					t.Errorf("%s:%s gives %s, want %s", label, spelling, got, want)
				}
			}
		}
	}
}

func FuzzDigest(f *testing.F) {
	f.Add([]byte("SHA-1:da39a3ee5e6b4b0d3255bfef95601890afd80709"))
	f.Fuzz(func(t *testing.T, digest []byte) {
		if once := AppendDigest(nil, digest); string(AppendDigest(nil, once)) != string(once) {
			t.Errorf("%q is not spelt for good", once)
		}
	})
}

func TestFieldNamesMatchInAnyCase(t *testing.T) {
	for _, name := range fieldNames {
		var usual, shouted, empty Header
		usual.set([]byte(name), []byte("1"))
		shouted.set([]byte(strings.ToUpper(name)), []byte("1"))
		if reflect.DeepEqual(usual, empty) || !reflect.DeepEqual(usual, shouted) {
			t.Errorf("%s gives %+v and %+v", name, usual, shouted)
		}
	}
}

func TestEveryStartOfAFoldedHeaderIsIncomplete(t *testing.T) {
	const header = "WARC/1.0\r\nWARC-Type:\r\n response\r\nWARC-Target-URI: http://a/\r\n" +
		"WARC-Target-URI:\r\n http://a/\r\nContent-Length:\r\n \r\n 1\r\n\r\n"
	var h Header
	for cut := range len(header) {
		if _, result := parseWARC([]byte(header[:cut]), &h); result != incomplete {
			t.Errorf("%q gives %d", header[:cut], result)
		}
	}
	if _, result := parseWARC([]byte(header), &h); result != parsed || h.Length != 1 {
		t.Errorf("the whole gives %d, with length %d", result, h.Length)
	}
}

// FuzzHeader checks that a header does not depend on where a buffer ends.
func FuzzHeader(f *testing.F) {
	f.Add([]byte("WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI:\r\n <http://a/>\r\nContent-Length: 1\r\n\r\nx"),
		uint8(40))
	f.Add([]byte("http://a/b c 192.0.2.1 20240102120000 text/html 1\nx\n"), uint8(40))
	f.Fuzz(func(t *testing.T, data []byte, cut uint8) {
		for _, format := range Formats {
			var part, whole Header
			wantSize, want := format.parse(data, &whole)
			size, result := format.parse(data[:min(int(cut), len(data))], &part)
			if wantSize > len(data) || result != incomplete && result != want || result == parsed &&
				(size != wantSize || !reflect.DeepEqual(part, whole)) {
				t.Errorf("the start gives %d, %+v; the whole %d, %+v", result, part, want, whole)
			}
		}
	})
}
