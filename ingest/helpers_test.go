package ingest_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

const (
	robotsURL = "http://example.com/robots.txt"
	rules     = "User-agent: *\nDisallow: /private\n"
)

var noon = time.Date(2024, 1, 2, 12, 0, 0, 0, time.UTC)

// A reading is all that a Reader gave.
type reading struct {
	captures           []ingest.Capture
	damages            []ingest.Damage
	counts             ingest.Counts
	start, end         int64
	startInfo, endInfo *ingest.ArchiveInfo
	err                error // nil for io.EOF
}

func keepRobots(c *ingest.Capture, _ []byte, payload io.Reader) any {
	if !strings.HasSuffix(c.URL, "/robots.txt") {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(payload, 4<<20))
	return string(body)
}

func readFrom(source io.Reader, opts ingest.Options) (got reading) {
	if opts.Keep == nil {
		opts.Keep = keepRobots
	}
	r := ingest.NewReader(source, opts)
	defer func() { got.err = errors.Join(got.err, r.Close()) }()
	for {
		c, err := r.Next()
		var damage *ingest.Damage
		switch {
		case err == nil:
			got.captures = append(got.captures, *c)
			got.captures[len(got.captures)-1].RecordNumber = 0 // It depends on where the reading began.
		case errors.As(err, &damage):
			got.damages = append(got.damages, *damage)
		default:
			if err != io.EOF { //nolint:errorlint // The contract is a bare io.EOF.
				got.err = err
			}
			got.counts = r.Counts()
			got.start, got.end = r.Span()
			got.startInfo, got.endInfo = r.SpanInfo()
			return got
		}
	}
}

func read(t testing.TB, file []byte, opts ingest.Options) reading {
	t.Helper()
	got := readFrom(bytes.NewReader(file), opts)
	if got.err != nil {
		t.Fatal(got.err)
	}
	return got
}

func load(t testing.TB, path string) []byte {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// paths lists the captures, less the test site's origin.
func (r reading) paths() string {
	var list []string
	for _, c := range r.captures {
		path := strings.TrimPrefix(c.URL, "http://example.com")
		if c.Type == ingest.Request {
			path = "request:" + path
		}
		list = append(list, path)
	}
	return strings.Join(list, " ")
}

// codes lists the damages, with "!" after those that lost something.
func (r reading) codes() string {
	var list []string
	for _, d := range r.damages {
		if list = append(list, d.Code); d.Lost {
			list[len(list)-1] += "!"
		}
	}
	return strings.Join(list, " ")
}

func (r reading) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "captures: %.600s", r.paths())
	for _, d := range r.damages {
		fmt.Fprintf(&b, "\n  %s (lost: %t) %v", d.Code, d.Lost, &d)
	}
	return b.String()
}

func (r reading) expect(t testing.TB, paths, codes string) {
	t.Helper()
	if r.paths() != paths || r.codes() != codes {
		t.Errorf("want %q with damages %q, got %v", paths, codes, r)
	}
}

func page(path, body string, headers ...string) []byte {
	return warctest.Response("http://example.com"+path, noon, 200, body, headers...)
}

func join(parts ...[]byte) []byte { return bytes.Join(parts, nil) }

// stream hides every method but Read.
func stream(file []byte) io.Reader { return struct{ io.Reader }{bytes.NewReader(file)} }
