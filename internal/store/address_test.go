package store

import "testing"

func TestAddresses(t *testing.T) {
	for _, c := range []struct {
		address, redacted string
		remote, glob      bool
	}{
		{"crawl/a@b?.warc", "crawl/a@b?.warc", false, true},
		{"crawl/http://a", "crawl/http://a", false, false},
		{"https://example.com/a.warc?sig=secret#x", "https://example.com/a.warc", true, false},
		{"HTTP://me:p@ss@example.com:8080/a@b", "HTTP://example.com:8080/a@b", true, false},
		{"http://[::1]:80/a@b?c=d@e", "http://[::1]:80/a@b", true, false},
		{"https://me:sec/ret@example.com/a", "https://example.com/a", true, false},
		{"https://me:sec?ret@example.com/a", "https://example.com/a", true, false},
		{"https://token@example.com?sig=secret", "https://example.com", true, false},
		{"s3://bucket/part-?/a#b@c", "s3://bucket/part-?/a#b@c", true, true},
		{"s3://key:sec/ret@bucket/a", "s3://bucket/a", true, false},
	} {
		if got := Redact(c.address); got != c.redacted || IsRemote(c.address) != c.remote || IsGlob(c.address) != c.glob {
			t.Errorf("%s: redacted %q, remote %v, glob %v", c.address, got, IsRemote(c.address), IsGlob(c.address))
		}
	}
}
