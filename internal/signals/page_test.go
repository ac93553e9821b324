package signals

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/robotsaudit/robotsaudit/analyze"
)

const noai = `<meta name="robots" content="noai">`

// show writes statements as "source agent key=value; ...".
func show(list []Statement) string {
	var parts []string
	for _, s := range list {
		parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%s %s %s=%s", s.Source, s.Agent, s.Key, s.Value), "="))
	}
	return strings.Join(parts, "; ")
}

func page(headers, document string) []Statement {
	head := []byte("HTTP/1.1 200 OK\r\n" + headers + "\r\n\r\n")
	return FromPage("", head, "text/html; charset=utf-8", strings.NewReader(document))
}

var metaCases = map[string]string{
	`<META NAME=Robots CONTENT='NoIndex,NOFOLLOW'>`:                                                                         "meta * noindex; meta * nofollow",
	`<meta content="noai noimageai" name=" robots "/>`:                                                                      "meta * noai; meta * noimageai",
	`<meta name="robots" content="none"><meta name="robots" content="none, noarchive">`:                                     "meta * none; meta * noarchive",
	`<meta name="robots" content="index, follow, max-snippet:-1">`:                                                          "meta * max-snippet=-1",
	`<meta name="robots" content="no&#97;i">`:                                                                               "meta * noai",
	`<meta name="robots" name="other" content="noai" content="all">`:                                                        "meta * noai",
	`<meta name="GPTBot" content="noai">`:                                                                                   "meta gptbot noai",
	`<meta name="slurp" content="none">`:                                                                                    "meta slurp none",
	`<meta name="heritrix" content="index, noai">`:                                                                          "meta heritrix noai",
	`<meta name="keywords" content="noai"><meta name="rating" content="none"><meta property="robots" content="noai"><meta>`: "",
	`<meta name="TDM-Reservation" content=" 1 "><meta name="tdm-policy" content="https://a.example/P">`:                     "tdmrep * tdm-reservation=1; tdmrep * tdm-policy=https://a.example/P",
	`<meta name="tdm-reservation" content="yes">`:                                                                           "",
}

func TestMetaTags(t *testing.T) {
	for tags, want := range metaCases {
		if got := show(page("", "<!DOCTYPE html><html><head>"+tags+"</head><body>")); got != want {
			t.Errorf("%s\n got %q\nwant %q", tags, got, want)
		}
	}
}

func TestOnlyTheHeadCounts(t *testing.T) {
	for document, want := range map[string]bool{
		noai: true,
		"\ufeff\n<?xml version='1.0'?><html>\ufeff" + noai:             true,
		"<title>a <b> c</title><style>p{}</style>" + noai:              true,
		"<script>document.write('</head><body>')</script>" + noai:      true,
		"<noscript><img src=pixel></noscript>" + noai:                  true,
		"<template><div>a</div></template>" + noai:                     true,
		"<script><!--<script></script>" + noai + "--></script>":        false,
		"<script><!--<script></script>--></script>" + noai:             true,
		"<script><!--</script>" + noai:                                 true,
		"<script>" + strings.Repeat("a<b;", 9000) + "</script>" + noai: true,
		"<!-- <body> -->" + noai:                                       true,
		"<head></head>" + noai + "<body>":                              true, // browsers move it into the head
		"<head><!-- " + noai + " --></head>":                           false,
		"<script>'" + noai + "'</script>":                              false,
		"<title>" + noai + "</title>":                                  false,
		"<template>" + noai + "</template>":                            false,
		"<head></head><body>" + noai:                                   false,
		"<head><div>" + noai:                                           false,
		"<title>a</title>text" + noai:                                  false,
		"text" + noai:                                                  false,
		"<basefonts>" + noai:                                           false,
		strings.TrimSuffix(noai, ">"):                                  false,
		strings.Repeat(" ", maxHTMLBytes-len(noai)) + noai:             true,
		strings.Repeat(" ", maxHTMLBytes-len(noai)+1) + noai:           false,
	} {
		if got := page("", document) != nil; got != want {
			t.Errorf("%.80q (%d bytes): found = %v, want %v", document, len(document), got, want)
		}
	}
}

func TestHeadIsThatOfTheHTMLParser(t *testing.T) {
	pieces := strings.Split(noai+"|<html>|<head>|</head>|<body>|</body>|</p>|<p>|text|\n|<!--|-->|<title>|</title>|"+
		"<script>|<script/>|</script>|<noscript>|</noscript>|<link>|<template><b>a</b></template>|<!DOCTYPE html>|"+
		`<!-->|--!>|<!x>|<?x?>|</ >|</SCRIPT >|</scripts>|<link a="|">|<link a='>' b=c="d>|<link =">|<link/|<|`+
		strings.Repeat(" ", readBytes-20), "|")
	documents := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 7)
	for seed := range 5000 {
		document := strings.Join(documents.Example(seed), "") + noai
		root, err := html.Parse(strings.NewReader(document))
		if err != nil {
			t.Fatal(err)
		}
		want := false
		for n := range root.Descendants() {
			want = want || n.Type == html.ElementNode && n.Data == "meta" && n.Parent.Data == "head"
		}
		if got := page("", document) != nil; got != want {
			t.Fatalf("%q: found = %v, but the parser says %v", document, got, want)
		}
	}
}

func TestKindsOfDocument(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(noai)
	for name, c := range map[string]struct {
		contentType string
		payload     io.Reader
	}{
		"XHTML":        {"application/xhtml+xml", strings.NewReader(`<title/><script src="a"/>` + noai)},
		"UTF-16":       {"TEXT/HTML", strings.NewReader(utf16)},
		"no type":      {"", strings.NewReader(noai)},
		"byte by byte": {"text/html", iotest.OneByteReader(strings.NewReader(noai))},
		"cut short":    {"text/html", io.MultiReader(strings.NewReader(noai), iotest.ErrReader(errors.New("cut")))},
	} {
		if got := show(FromPage("", nil, c.contentType, c.payload)); got != "meta * noai" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestLittleIsRead(t *testing.T) {
	filler := strings.Repeat("<p>text</p>", 10000)
	for _, c := range []struct {
		contentType, start string
		limit              int
	}{
		{"image/png", noai, 0},
		{"text/plain", noai, 0},
		{"", "GIF89a" + strings.Repeat("x", 5000), readBytes},
		{"text/html", "<head><title>a</title></head><body>", readBytes},
		{"text/html", "<title>implied end</title>", readBytes},
	} {
		payload := strings.NewReader(c.start + filler)
		list := FromPage("", nil, c.contentType, payload)
		if read := int(payload.Size()) - payload.Len(); list != nil || read > c.limit {
			t.Errorf("%s %.20q: read %d bytes and found %v, want at most %d and nothing", c.contentType, c.start, read, list, c.limit)
		}
	}
}

var headerCases = map[string]string{
	"X-Robots-Tag: noindex, NoAI":                                          "x-robots-tag * noindex; x-robots-tag * noai",
	"x-robots-tag:noindex\nX-ROBOTS-TAG : noai":                            "x-robots-tag * noindex; x-robots-tag * noai",
	"X-Robots-Tag: noindex,\r\n\tnoai":                                     "x-robots-tag * noindex; x-robots-tag * noai",
	"X-Other: a\r\n X-Robots-Tag: noai":                                    "",
	"X-Robots-Tag: none, GPTBot: noai, nofollow, b: none":                  "x-robots-tag * none; x-robots-tag gptbot noai; x-robots-tag gptbot nofollow; x-robots-tag b none",
	"X-Robots-Tag: a: noindex\r\nX-Robots-Tag: noai":                       "x-robots-tag a noindex; x-robots-tag * noai",
	"X-Robots-Tag: max-snippet: 20, noai":                                  "x-robots-tag * max-snippet=20; x-robots-tag * noai",
	"X-Robots-Tag: a: max-image-preview:Large, max-video-preview:0":        "x-robots-tag a max-image-preview=large; x-robots-tag a max-video-preview=0",
	"X-Robots-Tag: unavailable_after: Wed, 03 Dec 2025 13:09:53 GMT, noai": "x-robots-tag * unavailable_after=Wed, 03 Dec 2025 13:09:53 GMT; x-robots-tag * noai",
	"X-Robots-Tag: unavailable_after: 2025-12-03, AI2Bot: noai":            "x-robots-tag * unavailable_after=2025-12-03; x-robots-tag ai2bot noai",

	"TDM-Reservation: 1\r\ntdm-policy: https://a.example/p": "tdmrep * tdm-reservation=1; tdmrep * tdm-policy=https://a.example/p",
	"tdm-reservation: 1\r\ntdm-reservation: 0":              "tdmrep * tdm-reservation=1",
	"tdm-reservation: 2":                                    "",

	"Content-Usage: train-ai=n, search=y":                       "content-usage * search=y; content-usage * train-ai=n",
	"Content-Usage: train-ai=n, train-ai=y":                     "content-usage * train-ai=y",
	"Content-Usage: train-ai=y\r\nContent-Usage: train-ai=n":    "content-usage * train-ai=n",
	`Content-Usage: train-ai=n;why="a, b=y", x=(1 ?0);q=:YQ==:`: "content-usage * train-ai=n",
	`Content-Usage: train-ai=y, train-ai, search=n, search="n"`: "",
	"Content-Usage: train-ai=N":                                 "",
	"Content-Usage: train-ai=no":                                "",
	"Content-Usage: Search=y, train-ai=n":                       "",
	"Content-Usage: train-ai=n,":                                "",
}

func TestHeaders(t *testing.T) {
	for headers, want := range headerCases {
		if got := show(page(headers, "")); got != want {
			t.Errorf("%q\n got %q\nwant %q", headers, got, want)
		}
	}
}

func TestOtherRulesCannotCrowdOutAnOptOut(t *testing.T) {
	var rules strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&rules, "rule%d, ", i)
	}
	list := page("X-Robots-Tag: "+rules.String(), noai)
	if len(list) != maxPageStatements+1 || (analyze.OptOut{Page: list}).AITraining("a") != analyze.Reserved {
		t.Errorf("got %d statements, want %d with noai among them", len(list), maxPageStatements+1)
	}
}

func TestSilentHeadersAllocateNothing(t *testing.T) {
	head := []byte("HTTP/1.1 200 OK\r\nServer: nginx\r\nContent-Type: image/png\r\n\r\n")
	if n := testing.AllocsPerRun(10, func() { FromPage("", head, "image/png", nil) }); n != 0 {
		t.Errorf("%v allocations, want none", n)
	}
}

func checkBounds(t *testing.T, list []Statement, limit int) {
	t.Helper()
	if len(list) > 2*limit {
		t.Errorf("%d statements", len(list))
	}
	for i, s := range list {
		text := s.Agent + s.Key + s.Value
		if s.Key == "" || !utf8.ValidString(text) || len(text) > 3*(2*maxNameBytes+maxValueBytes) || slices.Index(list, s) != i {
			t.Errorf("%q is empty, invalid, too long or repeated", s)
		}
	}
}

func FuzzFromPage(f *testing.F) {
	for tags := range metaCases {
		f.Add("", tags)
	}
	for headers := range headerCases {
		f.Add(headers, "<head><template></template><script></script>")
	}
	f.Fuzz(func(t *testing.T, headers, document string) {
		checkBounds(t, page(headers, document), maxPageStatements)
	})
}

func BenchmarkFromPage(b *testing.B) {
	head := []byte("HTTP/1.1 200 OK\r\n" + strings.Repeat("Cache-Control: max-age=600, must-revalidate\r\n", 12) + "\r\n")
	for name, tags := range map[string]string{
		"short head": "",
		"long head": strings.Repeat(`<meta property="og:title" content="A title"><link rel="stylesheet" href="/a.css">`+
			"<script>"+strings.Repeat("var a = b < c;", 40)+"</script>", 30),
	} {
		document := `<!DOCTYPE html><html><head><meta charset="utf-8"><title>A title</title>` + tags + "</head><body>"
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(document)))
			for b.Loop() {
				FromPage("", head, "text/html", strings.NewReader(document))
			}
		})
		b.Run(name+", only tokenized by x/net/html", func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(document)))
			for b.Loop() {
				for z := html.NewTokenizer(strings.NewReader(document)); z.Next() != html.ErrorToken; {
				}
			}
		})
	}
}
