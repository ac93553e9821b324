package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha1" //nolint:gosec // WARC digests are SHA-1
	"crypto/sha256"
	"encoding/base32"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/temoto/robotstxt"
)

// studySource is one file of Common Crawl's robotstxt subset, with about a thousand sites.
const studySource = "cc-robotstxt-2023-14.warc.gz"

// study makes a robotstxt subset out of copies of a real file, each with hosts and bodies of its own.
// Beside it go fetches.csv, which lists every request for robots.txt, and two tables of URLs to filter.
func study(b *bench, dir string) error {
	records, err := readRecords(filepath.Join(b.realDir, studySource))
	if err != nil {
		return err
	}
	records = append(records, redirectTargets(records)...)
	err = writeFile(filepath.Join(dir, "fetches.csv"), func(w io.Writer) error {
		fetches := csv.NewWriter(w)
		defer fetches.Flush()
		_ = fetches.Write([]string{"url", "status", "body_sha256", "page", "gptbot"})
		for n := range b.scaled(150) {
			path := filepath.Join(dir, "robotstxt", fmt.Sprintf("%03d.warc.gz", n))
			if err := writeFile(path, func(w io.Writer) error { return writeCopy(w, fetches, records, n) }); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	cmd := exec.Command("duckdb", "-c", fmt.Sprintf(`
		CREATE TABLE pages AS SELECT page AS url FROM 'fetches.csv' WHERE gptbot IS NOT NULL ORDER BY md5(page);
		COPY (FROM pages LIMIT 1) TO 'one.parquet'; COPY (FROM pages LIMIT %d) TO 'scattered.parquet'`,
		b.scaled(10_000)))
	cmd.Dir = dir
	_, err = output(cmd)
	return err
}

// A warcRecord is a record's header, with the blank line that ends it, and its block.
type warcRecord struct{ header, block string }

// readRecords reads a well-formed, gzipped WARC file.
func readRecords(path string) (records []warcRecord, err error) {
	var text strings.Builder
	err = readFile(path, func(r io.Reader) error {
		members, err := gzip.NewReader(r)
		if err == nil {
			_, err = io.Copy(&text, members) //nolint:gosec // the file is the user's choice
		}
		return err
	})
	for rest := text.String(); err == nil && rest != ""; {
		var r warcRecord
		r.header, rest = cutHeader(rest)
		length, _ := strconv.Atoi(field(r.header, "Content-Length"))
		if length <= 0 || length > len(rest) {
			return nil, fmt.Errorf("%s: record %d has a wrong length", path, len(records)+1)
		}
		r.block, rest = rest[:length], strings.TrimLeft(rest[length:], "\r\n")
		records = append(records, r)
	}
	return records, err
}

// redirectTargets returns a request and a response for each target of a redirect that the records lack, since
// Common Crawl keeps those in other files. Each is a copy of another fetch that succeeded, at the redirect's time.
// In the records, every response comes right after its request.
func redirectTargets(records []warcRecord) (targets []warcRecord) {
	var successes []int
	isFetched := map[string]bool{}
	for i, r := range records {
		isFetched[field(r.header, "WARC-Target-URI")] = true
		if strings.HasPrefix(r.block, "HTTP/1.1 200") {
			successes = append(successes, i)
		}
	}
	for _, redirect := range records {
		target := redirect.location()
		if target == nil || isFetched[target.String()] {
			continue
		}
		isFetched[target.String()] = true
		model := successes[len(targets)/2%len(successes)]
		request, response := records[model-1], records[model]
		request.block = strings.Replace(setField(request.block, "Host", target.Host), "/robots.txt", target.RequestURI(), 1)
		for _, r := range []warcRecord{request, response} {
			r.header = setField(r.header, "WARC-Target-URI", target.String())
			r.header = setField(r.header, "WARC-Date", field(redirect.header, "WARC-Date"))
			r.header = idMiddle.ReplaceAllString(r.header, "${1}ffff")
			targets = append(targets, r)
		}
	}
	return targets
}

// location returns where a response redirects to, or nil.
func (r warcRecord) location() *url.URL {
	base, err := url.Parse(field(r.header, "WARC-Target-URI"))
	location := field(r.block, "Location")
	if err != nil || location == "" || !strings.HasPrefix(r.block, "HTTP/1.1 3") {
		return nil
	}
	target, _ := base.Parse(location)
	return target
}

// cutHeader splits a WARC record or an HTTP message after the first blank line.
func cutHeader(message string) (header, rest string) {
	_, rest, _ = strings.Cut(message, "\r\n\r\n")
	return message[:len(message)-len(rest)], rest
}

func field(header, name string) string {
	_, fields, _ := strings.Cut(header, "\r\n")
	parsed, _ := textproto.NewReader(bufio.NewReader(strings.NewReader(fields))).ReadMIMEHeader()
	return parsed.Get(name)
}

// setField changes the value of a field, if the header has it.
func setField(header, name, value string) string {
	before, after, found := strings.Cut(header, "\r\n"+name+": ")
	if !found {
		return header
	}
	_, after, _ = strings.Cut(after, "\r\n")
	return before + "\r\n" + name + ": " + value + "\r\n" + after
}

var (
	// beforeHost matches a line up to the name of its host, less any "www.", so that siblings stay siblings.
	beforeHost = regexp.MustCompile(`(?i)\n(Host: |(WARC-Target-URI|Location): (https?:)?//)(www\.)?`)
	idStart    = regexp.MustCompile(`<urn:uuid:[0-9a-f]{4}`)
	idMiddle   = regexp.MustCompile(`(<urn:uuid:[0-9a-f]{8}-)[0-9a-f]{4}`)
	// hasGroup and hasMarkup tell the bodies that are plainly a robots.txt.
	hasGroup  = regexp.MustCompile(`(?im)^user-agent:`)
	hasMarkup = regexp.MustCompile(`(?i)<(!doctype|html|head|body)`)
)

// copyOf returns the record as copy n has it.
func (r warcRecord) copyOf(n int) warcRecord {
	ownHosts := fmt.Sprintf("${0}c%d-", n)
	head, body := cutHeader(r.block)
	head = beforeHost.ReplaceAllString(head, ownHosts)
	if strings.HasPrefix(head, "HTTP/1.1 200") {
		body += fmt.Sprintf("\n# copy %d\n", n)
		head = setField(head, "Content-Length", strconv.Itoa(len(body)))
	}
	header := beforeHost.ReplaceAllString(r.header, ownHosts)
	header = idStart.ReplaceAllString(header, fmt.Sprintf("<urn:uuid:%04x", n))
	header = setField(header, "WARC-Payload-Digest", warcDigest(body))
	header = setField(header, "WARC-Block-Digest", warcDigest(head+body))
	header = setField(header, "Content-Length", strconv.Itoa(len(head)+len(body)))
	return warcRecord{header, head + body}
}

func warcDigest(content string) string {
	digest := sha1.Sum([]byte(content)) //nolint:gosec // as above
	return "sha1:" + base32.StdEncoding.EncodeToString(digest[:])
}

// writeCopy writes copy n of the records, each in a gzip member of its own, and lists its fetches.
func writeCopy(w io.Writer, fetches *csv.Writer, records []warcRecord, n int) error {
	member := gzip.NewWriter(w)
	for _, original := range records {
		r := original.copyOf(n)
		member.Reset(w)
		_, err := io.WriteString(member, r.header+r.block+"\r\n\r\n")
		if err := errors.Join(err, member.Close()); err != nil {
			return err
		}
		if row := r.fetchRow(); row != nil {
			_ = fetches.Write(row) // see writeFile
		}
	}
	return nil
}

// studyPage is the path that is filtered on each site. Many real files disallow it.
const studyPage = "/wp-admin/index.php"

// fetchRow returns the row of fetches.csv for a response to a request for robots.txt, and else nil.
// The verdict on the site's page is temoto/robotstxt's, and is given only for a 404 or a file that it accepts.
func (r warcRecord) fetchRow() []string {
	target := field(r.header, "WARC-Target-URI")
	u, err := url.Parse(target)
	if err != nil || u.RequestURI() != "/robots.txt" || field(r.header, "WARC-Type") != "response" {
		return nil
	}
	head, text := cutHeader(r.block)
	body := []byte(text)
	status, _ := strconv.Atoi(strings.Fields(head)[1])
	var digest, verdict string
	if status == http.StatusOK {
		digest = fmt.Sprintf("%x", sha256.Sum256(body))
	}
	rules, err := robotstxt.FromStatusAndBytes(status, bytes.TrimSpace(body))
	isFile := status == http.StatusOK && hasGroup.Match(body) && !hasMarkup.Match(body)
	if err == nil && (isFile || status == http.StatusNotFound) {
		verdict = "disallowed"
		if rules.TestAgent(studyPage, "GPTBot") {
			verdict = "allowed"
		}
	}
	origin := u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), ":443")
	return []string{target, strconv.Itoa(status), digest, origin + studyPage, verdict}
}

// studyCheck counts what is wrong in an audit of the study. Each request for robots.txt must be one
// fetch, with its status and body, and every redirect must be followed. Each origin must have a row for each
// agent, and its policy for GPTBot must agree with the verdict on its page.
func studyCheck(agents int) string {
	return fmt.Sprintf(`
		WITH got AS (
			SELECT redirect_chain[1].url, redirect_chain[1].status, if(len(redirect_chain) = 1, body_sha256, NULL)
			FROM '%[1]s/robots/*.parquet'),
		want AS (SELECT url, status, body_sha256 FROM 'study/fetches.csv')
		SELECT (SELECT count(*) FROM ((FROM got EXCEPT ALL FROM want) UNION ALL (FROM want EXCEPT ALL FROM got)))
			+ (SELECT count(*) FROM '%[1]s/robots/*.parquet' WHERE outcome = 'unresolved')
			+ (SELECT count(*) FROM (SELECT origin FROM '%[1]s/sites/*.parquet' GROUP BY ALL HAVING count(*) != %[2]d))
			+ (SELECT count(*) FROM 'study/fetches.csv'
				LEFT JOIN (FROM '%[1]s/sites/*.parquet' WHERE agent = 'GPTBot') ON page = origin || '%[3]s'
				WHERE gptbot IS NOT NULL AND coalesce(policy = if(gptbot = 'allowed', 'all', 'none'), true))`,
		outDir, agents, studyPage)
}

// filterCheck counts the rows of a table that a filter by the study did not put where they belong.
func filterCheck(table string) string {
	return fmt.Sprintf(`
		WITH got AS (
			SELECT url, 'allowed' FROM '%[1]s/kept/*.parquet'
			UNION ALL SELECT url, 'disallowed' FROM '%[1]s/removed/*.parquet'),
		want AS (SELECT page, gptbot FROM 'study/fetches.csv' WHERE page IN (FROM '%[2]s'))
		SELECT count(*) FROM ((FROM got EXCEPT ALL FROM want) UNION ALL (FROM want EXCEPT ALL FROM got))`,
		outDir, table)
}
