package records

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

func masked(t *testing.T, record []byte) (result []byte, names string) {
	t.Helper()
	all, copies, _ := readAll(t, record)
	names = strings.Join(all[0].Mask(copies[0]), " ")
	content, err := all[0].WithNewDigest(func() io.Reader { return bytes.NewReader(copies[0]) })
	if err == nil {
		result, err = io.ReadAll(content)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result, names
}

func digestField(name, text string) string {
	return fmt.Sprintf("%s: sha256:%x", name, sha256.Sum256([]byte(text)))
}

const chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"

// In each block, SECRET is to be masked and nothing else.
func TestMaskingChangesOnlySecretsAndTheDigest(t *testing.T) {
	for _, c := range []struct{ recordType, block, names string }{
		{"request", "GET / HTTP/1.1\r\nCookie: SECRET\r\nauthorization:SECRET\r\nPROXY-AUTHORIZATION : SECRET\r\nA: b\r\n\r\nCookie: body", "authorization cookie proxy-authorization"},
		{"response", "HTTP/1.1 200 OK\nSet-Cookie: SECRET\n\tSECRET\nVary: Cookie\n folded\nSet-Cookie: SECRET\n\nSet-Cookie: body", "set-cookie"},
		{"response", "HTTP/1.1 103 Hints\r\nSet-Cookie: SECRET\r\n\r\nHTTP/1.1 200 OK\r\nSet-Cookie2: SECRET\r\n\r\nSet-Cookie: body", "set-cookie set-cookie2"},
		{"response", "\r\nHTTP/1.1 200 OK\r\nno colon\r\nX-Archive-Orig-Set-Cookie: SECRET", "x-archive-orig-set-cookie"},
		{"revisit", "HTTP/1.1 304 Same\r\nSet-Cookie: SECRET\r\nCookie:\r\n\r\n", "set-cookie"},
		{"warcinfo", `wget-arguments: "https://SECRET@a.example:8443/" "https://b.example:8443/@me"`, "url-user"},
		{"request", "GET http://SECRET@a.example/?u=http://me@b HTTP/1.1\r\nReferer: http://SECRET@a.example?me@b\r\n\r\nhttp://me@body", "url-user"},
		{"response", chunked + "11\r\n\n0\r\nSet-Cookie: a\r\n0\r\nSet-Cookie: SECRET\r\nA: b\r\n\r\n", "set-cookie"},
		{"response", chunked + "Already joined\r\n0\r\nSet-Cookie: body\r\n\r\n", ""},
		{"request", "GET / HTTP/1.1\r\nX-Api-Key: SECRET\r\napikey: SECRET\r\nX-CSRF-Token: SECRET\r\nCF-Access-Client-Secret: SECRET\r\nX-Auth: SECRET\r\nUser-Agent: a\r\n\r\n", "apikey cf-access-client-secret x-api-key x-auth x-csrf-token"},
		{"response", "HTTP/1.1 401 No\r\nX-Session-Id: SECRET\r\nWWW-Authenticate: Basic\r\nSurrogate-Key: a\r\nX-Robots-Tag: noai\r\n\r\n", "x-session-id"},
		{"warcinfo", `wget-arguments: "--header=X-Api-Key: SECRET" "--auth-no-challenge" "--warc-file=session" "--execute=robots=off" "--password=SECRET" "-r"`, "--password x-api-key"},
		{"resource", "Cookie: a file\r\n", ""},
		{"warcinfo", `wget-arguments: "--header=Cookie: SECRET" "--http-password" "SECRET" "-r" "--header" "Authorization: SECRET" ` + "\r\nrobots: off\r\n", "--http-password authorization cookie"},
	} {
		want := strings.ReplaceAll(c.block, "SECRET", "******")
		for _, fields := range [][]string{nil, {digestField(blockDigest, c.block)}} {
			got, names := masked(t, warctest.Record(c.recordType, page, noon, c.block, fields...))
			wantRecord := bytes.Replace(warctest.Record(c.recordType, page, noon, want),
				[]byte("\r\n\r\n"), []byte("\r\n"+digestField(blockDigest, want)+"\r\n\r\n"), 1)
			if !bytes.Equal(got, wantRecord) || names != c.names {
				t.Errorf("masking %q gives\n%s", names, got)
			}
		}
	}
}

func TestAPayloadDigestGoesOnlyIfItCoversAMaskedTrailer(t *testing.T) {
	const stored = "4\r\npage\r\n0\r\nSet-Cookie: a\r\n\r\n"
	for digested, want := range map[string]Digests{
		"page": {Matched: []string{blockDigest, payloadDigest}}, stored: {Matched: []string{blockDigest}},
		"other": {Matched: []string{blockDigest}, Failed: []string{payloadDigest}},
	} {
		record, _ := masked(t, warctest.Record("response", page, noon, chunked+stored, digestField(payloadDigest, digested)))
		if all, _, _ := readAll(t, record); !reflect.DeepEqual(all[0].Content.Digests, want) {
			t.Errorf("with a digest of %q, masking gives\n%s", digested, record)
		}
	}
}

func TestMaskingHidesNoAlteration(t *testing.T) {
	record, _ := masked(t, warctest.Record("response", page, noon, warctest.HTTP(200, "new", "Set-Cookie: a"),
		digestField(blockDigest, "old"), digestField(payloadDigest, "old")))
	all, _, _ := readAll(t, record)
	if c := all[0].Content; !slices.Equal(c.Digests.Failed, []string{blockDigest, payloadDigest}) || c.Fields.Get("Set-Cookie") != "*" {
		t.Errorf("%s", record)
	}
}
