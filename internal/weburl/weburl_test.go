package weburl

import (
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for raw, want := range map[string]string{
		"HTTPS://User:pw@EXAMPLE.com:443":            "https://example.com/",
		"<http://a_b.example:0080/x y%zz#f>":         "http://a_b.example/x y%zz",
		"http://example.com:443?q=\xff":              "http://example.com:443/?q=\xff",
		"https://MÜLLER.example/":                    "https://xn--mller-kva.example/",
		"https://m%C3%BCller.example/":               "https://xn--mller-kva.example/",
		"https://faß.de/":                            "https://xn--fa-hia.de/",
		"https://-a_ü.example/":                      "https://xn---a_-joa.example/",
		"ftp://[2001:DB8:0::1]:21/a":                 "ftp://[2001:db8::1]/a",
		" http://example.com:/a ":                    "http://example.com/a",
		"http://example.com./a":                      "http://example.com./a",
		"http://example.com:99999/":                  "",
		"http://exa mple.com/":                       "",
		"http://\xff.com/":                           "",
		"http:///a":                                  "",
		"example.com/a":                              "",
		"dns:example.com":                            "",
		"http://a/" + strings.Repeat("a", MaxLength): "",
	} {
		got := ""
		if u, ok := Parse(raw); ok {
			got = u.String()
		}
		if got != want {
			t.Errorf("Parse(%.60q) = %q, want %q", raw, got, want)
		}
	}
}

func TestResolve(t *testing.T) {
	base, _ := Parse("https://a.example/b/robots.txt?q")
	for location, want := range map[string]string{
		"//c.example":           "https://c.example/",
		"/x/./y/../z?a=/../":    "https://a.example/x/z?a=/../",
		"../../r.txt#f":         "https://a.example/r.txt",
		"r.txt?u=http://x":      "https://a.example/b/r.txt?u=http://x",
		"?z":                    "https://a.example/b/robots.txt?z",
		"..":                    "https://a.example/",
		"HTTP://C.example:80/r": "http://c.example/r",
	} {
		if got, ok := base.Resolve(location); !ok || got.String() != want {
			t.Errorf("Resolve(%q) = %q, want %q", location, got, want)
		}
	}
}

func TestPathKeyIgnoresOptionalEscapes(t *testing.T) {
	key := func(path string) string { return string(AppendPathKey(nil, path)) }
	if key("/a b/é%2f%") != key("/%61%20b/%c3%A9%2F%") || key("/a%2Fb") == key("/a/b") {
		t.Error("only escaped delimiters should tell paths apart")
	}
}

func TestKeysSortByReversedHost(t *testing.T) {
	var keys []string
	for _, raw := range []string{"http://z.com", "http://z.com:81", "https://z.com", "http://a.z.com", "http://z-z.com", "http://a.org"} {
		u, _ := Parse(raw)
		keys = append(keys, string(u.AppendKey(nil)))
	}
	if !slices.IsSorted(keys) {
		t.Errorf("not sorted: %q", keys)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("https://u@Müller.example:8443/a b?c#d", "../e")
	f.Add("ftp://[::1]", "//x")
	f.Fuzz(func(t *testing.T, raw, location string) {
		u, ok := Parse(raw)
		if !ok {
			return
		}
		if back := OriginOfKey(string(u.AppendKey(nil))); back != u.Origin {
			t.Errorf("key of %q reads back as %q", u.Origin, back)
		}
		if prefix := u.PrefixOf(raw); (prefix == u.Origin.String()) != strings.HasPrefix(raw, u.Origin.String()) {
			t.Errorf("the prefix of %q is %q", raw, prefix)
		}
		if again, ok := Parse(u.Origin.String()); len(u.Origin.String()) <= MaxLength && (!ok || again.Origin != u.Origin) {
			t.Errorf("%q is not canonical", u.Origin)
		}
		if target, ok := u.Resolve(location); ok && !strings.HasPrefix(target.Path, "/") {
			t.Errorf("resolved to path %q", target.Path)
		}
	})
}

func TestRegisteredDomain(t *testing.T) {
	for host, want := range map[string]string{
		"www.bbc.co.uk": "bbc.co.uk", "a.b.blogspot.com": "blogspot.com", "www.shop.example.": "shop.example",
		"co.uk": "", "localhost": "", "192.0.2.1": "", "[::1]": "",
	} {
		if got := (Origin{Host: host}).RegisteredDomain(); got != want {
			t.Errorf("%s: got %q, want %q", host, got, want)
		}
	}
}

func TestAURLReadsTheSameAfterAnyOther(t *testing.T) {
	urls := []string{
		"https://a.example/x#top", "https://a.example", "https://a.example/", "https://a.example?q", "/x", "",
		"https://a.example.org/x", "https://a.example:8443/x", "https://a.example:x/y", "https://a.example@b.example/",
		"HTTPS://A.example/x ", "<https://a.example/x>", "https:///x", "https://a.example//x",
	}
	for _, first := range urls {
		for _, second := range urls {
			var p Parser
			p.Parse(first)
			got, ok := p.Parse(second)
			if want, wantOK := Parse(second); got != want || ok != wantOK {
				t.Errorf("%q after %q: got %v, want %v", second, first, got, want)
			}
		}
	}
}

func TestWithoutUser(t *testing.T) {
	for url, want := range map[string]string{
		"https://me:p@ss@a.example/x?y": "https://a.example/x?y",
		"https://me@a.example":          "https://a.example",
		"https://a.example/@me":         "https://a.example/@me",
		"https://a.example?to=me@b":     "https://a.example?to=me@b",
	} {
		if got := WithoutUser(url); got != want {
			t.Errorf("%s: got %s", url, got)
		}
	}
}
