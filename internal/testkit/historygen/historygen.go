// Package historygen makes small random crawls that are dense in hard cases, for property tests:
// rules that change, outages, redirects, revisits, damage, several records in one second, several
// clients and methods, large files that many sites share, and opt-out statements that come and go.
// The same seed gives the same crawl.
package historygen

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/base32"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

// Start is the time before which nothing is captured. Everything is captured within three days of it.
var Start = time.Date(2025, 3, 14, 0, 0, 0, 0, time.UTC)

// Agent is the crawler that the generated rules name.
const Agent = "AlphaBot"

var (
	robotsFiles = []string{
		"User-agent: *\nDisallow: /x\n",
		"User-agent: *\nDisallow: /\nAllow: /y\n",
		"User-agent: *\nDisallow:\nContent-Signal: ai-train=no\n",
		"User-agent: AlphaBot\nDisallow: /y\nContent-Usage: train-ai=y\n\nUser-agent: *\nDisallow: /x\n",
		"<html><body>Checking your browser</body></html>\n",
		"Too Many Requests",
		"",
		largeFile,
	}
	// largeFile is over 1 KiB, and a few copies pass 64 KiB. The pipeline stores such a body apart from its fetches.
	largeFile = "User-agent: AlphaBot\nDisallow: /\n" + strings.Repeat("# The platform writes this file.\n", 600)
	tdmFiles  = []string{
		`[{"location": "/", "tdm-reservation": 1}]`,
		`[{"location": "/x", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}]`,
		`[{"location": "/y"}, {"location": "/", "tdm-reservation": 1}]`,
		`[]`,
	}
	// No request record is written for "unknown".
	userAgents = []string{
		"AlphaBot/1.0", "AlphaBot/1.0", "Mozilla/5.0 (compatible; alphabot/2.0)", "BetaBot/1.0", "unknown", "",
		"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
	}
	pageHeaders = []string{"X-Robots-Tag: noai", "tdm-reservation: 0", "Server: test", "Server: test", "Server: test"}
)

// platformURL is where many sites redirect to.
const platformURL = "https://platform.example/robots.txt"

// An event is some records that are written together.
type event struct {
	at      time.Time
	records [][]byte
}

type generator struct {
	*rand.Rand
	events []event
	// userAgent is that of the records being added.
	userAgent string
}

// Crawl returns two gzipped WARC files that together hold the history of some sites.
// Every page has a URL of its own.
func Crawl(seed uint64, sites int) [2][]byte {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	for site := range sites {
		g.addSite(originOf(site))
	}
	g.Shuffle(len(g.events), func(i, j int) { g.events[i], g.events[j] = g.events[j], g.events[i] })
	slices.SortStableFunc(g.events, func(a, b event) int { return cmp.Compare(a.at.Unix(), b.at.Unix()) })
	var files [2][][]byte
	for _, e := range g.events {
		file := min(g.IntN(5), 1)
		files[file] = append(files[file], e.records...)
	}
	return [2][]byte{warctest.Gzip(files[0]...), warctest.Gzip(files[1]...)}
}

// originOf numbers the origins. Of each four, three are of one site as --match sees it, and the last is its
// site's only one.
func originOf(n int) string {
	forms := []string{"https://s%d.example", "http://s%d.example", "https://www.s%d.example", "https://only%d.example"}
	return fmt.Sprintf(forms[n%4], n/4)
}

// Tables returns CSV files about the sites of a Crawl: copies of robots.txt with no time, copies with a date alone,
// and further pages with a date alone. Some of the copies hold an error message.
func Tables(seed uint64, sites int) (undated, dated, pages string) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 2))}
	undated, dated, pages = "url,content\n", "url,date,content\n", "url,date\n"
	date := func() string { return g.time().Format(time.DateOnly) }
	for site := range sites {
		origin := originOf(site)
		for range pick(g, 0, 0, 1, 2) {
			undated += fmt.Sprintf("%s/robots.txt,\"%s\"\n", origin, pick(g, robotsFiles...))
		}
		for range pick(g, 0, 0, 1, 2) {
			dated += fmt.Sprintf("%s/robots.txt,%s,\"%s\"\n", origin, date(), pick(g, robotsFiles...))
		}
		pages += fmt.Sprintf("%s/%s/listed,%s\n", origin, pick(g, "x", "y"), date())
	}
	return undated, dated, pages
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// time returns one of few times, so that they often coincide or lie just a max-age apart.
func (g *generator) time() time.Time {
	hours := time.Duration(pick(g, 0, 0, 1, 12, 24, 25, 60))
	return Start.Add(hours*time.Hour + time.Duration(pick(g, 0, 0, 0, 250, 750, 1000))*time.Millisecond)
}

func (g *generator) addSite(origin string) {
	for range g.IntN(7) {
		g.userAgent = pick(g, userAgents...)
		g.addFetch(origin)
	}
	for range g.IntN(3) {
		url, at, body := origin+"/.well-known/tdmrep.json", g.time(), pick(g, tdmFiles...)
		g.add(url, at, pick(g,
			warctest.Response(url, at, 200, body),
			warctest.Response(url, at, 200, body, "tdm-reservation: 0"),
			warctest.Response(url, at, 404, ""),
			warctest.Response(url, at, 503, ""),
			warctest.Record("response", url, at, warctest.HTTP(200, body[:1]), "WARC-Truncated: length")))
	}
	for page := range 1 + g.IntN(6) {
		g.userAgent = pick(g, userAgents...)
		url, at := fmt.Sprintf("%s/%s/%d", origin, pick(g, "x", "y"), page), g.time()
		g.add(url, at, warctest.Response(url, at, 200, "", pick(g, pageHeaders...)))
	}
}

func (g *generator) addFetch(origin string) {
	url, at, body := origin+"/robots.txt", g.time(), pick(g, robotsFiles...)
	sum := sha1.Sum([]byte(body))
	digest := "WARC-Payload-Digest: sha1:" + base32.StdEncoding.EncodeToString(sum[:])
	switch g.IntN(13) {
	case 0, 1:
		g.add(url, at, warctest.Response(url, at, pick(g, 403, 404, 429, 503, 503), ""))
	case 2:
		target := fmt.Sprintf("https://files.example/%d.txt", len(g.events))
		g.add(url, at, warctest.Response(url, at, 301, "", "Location: "+target))
		if g.IntN(4) > 0 {
			g.add(target, at, warctest.Response(target, at, 200, body))
		}
	case 3:
		g.add(url, at, warctest.Record("revisit", url, at, warctest.HTTP(200, ""), digest))
	case 5:
		g.addExchange("HEAD", url, at, warctest.Response(url, at, 200, ""))
	case 4:
		g.add(url, at, warctest.Record("response", url, at, warctest.HTTP(200, "User-ag"), "WARC-Truncated: time"))
	case 6, 7:
		g.add(url, at, warctest.Response(url, at, 302, "", "Location: "+platformURL))
		g.add(platformURL, at, warctest.Response(platformURL, at, 200, largeFile))
	default:
		g.add(url, at, warctest.Record("response", url, at, warctest.HTTP(200, body), digest))
	}
}

func (g *generator) add(url string, at time.Time, response []byte) {
	g.addExchange("GET", url, at, response)
}

// addExchange adds a response and its request, which names it by ID and stands on either side of it.
func (g *generator) addExchange(method, url string, at time.Time, response []byte) {
	id := fmt.Sprintf("<urn:test:%d>", len(g.events))
	response = bytes.Replace(response, []byte("\r\n"), []byte("\r\nWARC-Record-ID: "+id+"\r\n"), 1)
	if g.userAgent == "unknown" {
		if method == "GET" {
			g.events = append(g.events, event{at, [][]byte{response}})
		}
		return
	}
	head := method + " / HTTP/1.1\r\n"
	if g.userAgent != "" {
		head += "User-Agent: " + g.userAgent + "\r\n"
	}
	request := warctest.Record("request", url, at, head+"\r\n", "WARC-Concurrent-To: "+id)
	g.events = append(g.events, event{at, pick(g, [][]byte{request, response}, [][]byte{response, request})})
}
