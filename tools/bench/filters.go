package main

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"time"
)

// filterRows show what it costs to copy a corpus, and to keep the record of it.
func filterRows() []row {
	const outsizedFlags = "--robots outsized/robotstxt --agent GPTBot " + memoryFlag
	return []row{
		{name: "filter-warc", work: "`filter` of the 10,000 pages, against their audit", maxRatio: 1.5,
			job: filterCrawl("pages"), baseline: named("`run`", auditCrawl("pages", ""))},
		{name: "filter-warc-small", work: "The same for the tiny pages", maxRatio: 1.5,
			job: filterCrawl("small"), baseline: named("`run`", auditCrawl("small", ""))},
		{name: "filter-documents", work: "`filter` of 500,000 documents of 2 KB in Parquet", maxOfEarlier: 1.25,
			job: filter("documents", "documents/documents.parquet --robots robots/robotstxt --agent CCBot --at fetch",
				removedCheck("documents/truth.parquet"))},
		{name: "filter-record", work: "`filter` of a WARC record of 2 GB", maxMiB: memoryBound,
			job: filter("a large record", "outsized/record.warc.gz "+outsizedFlags, oneKeptRow)},
		{name: "filter-sample", work: "`filter` of a WebDataset sample of 2 GB", maxMiB: memoryBound,
			job: filter("a large sample", "outsized/sample.tar.gz "+outsizedFlags, oneKeptRow)},
	}
}

func filter(name, args, check string) *job {
	j := named("filter "+name, command("filter --quiet -o "+outDir+" "+args))
	j.check = check
	return j
}

func filterCrawl(corpus string) *job {
	return filter(corpus, corpus+"/warc --robots "+corpus+"/robotstxt", removedCheck(corpus+"/truth.csv"))
}

const (
	decisions  = "'" + outDir + "/decisions/*.parquet'"
	oneKeptRow = "SELECT abs(count(*) - 1) FROM " + decisions + " WHERE NOT removed"
)

// removedCheck counts the rows whose decision differs from CCBot's right verdict.
func removedCheck(truth string) string {
	return fmt.Sprintf(`
		WITH got AS (SELECT url, removed FROM %s), want AS (SELECT url, ccbot = 'disallowed' FROM '%s')
		SELECT count(*) FROM ((FROM got EXCEPT ALL FROM want) UNION ALL (FROM want EXCEPT ALL FROM got))`,
		decisions, truth)
}

// documents makes texts of 2 KB on the sites of the corpus named robots. Some of their words are far more frequent
// than others, so that they compress about as prose does.
func documents(b *bench, dir string) error {
	if err := urlTable(500_000, 0.05)(b, dir); err != nil {
		return err
	}
	cmd := exec.Command("duckdb", "-c", `
		CREATE MACRO word(n) AS left(to_base((hash(n) >> 1)::BIGINT, 36), (2 + log2(n) / 1.5)::INT);
		COPY (
			SELECT *, array_to_string(
				list_transform(range(300), lambda i: word(pow(2, hash(url || i) % 14000 / 1000)::INT)), ' ') AS text
			FROM 'urls.parquet')
		TO 'documents.parquet' (COMPRESSION zstd, ROW_GROUP_SIZE 10000)`)
	cmd.Dir = dir
	_, err := output(cmd)
	return err
}

// outsized makes an archive and a WebDataset that each hold one very large image.
func outsized(b *bench, dir string) error {
	const url = "https://www.site-0.example/image"
	image := io.NewSectionReader(zeros{}, 0, int64(b.scaled(2000))<<20)
	copyImage := func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(image, 0, image.Size()))
		return err
	}
	writeRecord := func(w io.Writer) error {
		const head = "HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n\r\n"
		fmt.Fprintf(w, "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: %s\r\nWARC-Date: %s\r\n"+
			"Content-Length: %d\r\n\r\n%s", url, firstFetch.Format(time.RFC3339), int64(len(head))+image.Size(), head)
		err := copyImage(w)
		fmt.Fprint(w, "\r\n\r\n")
		return err
	}
	writeSample := func(w io.Writer) error {
		const description = `{"url": "` + url + `"}`
		members := tar.NewWriter(w)
		err := errors.Join(members.WriteHeader(&tar.Header{Name: "0.png", Size: image.Size()}), copyImage(members),
			members.WriteHeader(&tar.Header{Name: "0.json", Size: int64(len(description))}))
		fmt.Fprint(members, description)
		return errors.Join(err, members.Close())
	}
	return errors.Join(
		writeFetches(dir, 1, func(int) (int, time.Time, string) { return 0, firstFetch, privateRule }),
		writeGzip(filepath.Join(dir, "record.warc.gz"), writeRecord),
		writeGzip(filepath.Join(dir, "sample.tar.gz"), writeSample))
}

type zeros struct{}

func (zeros) ReadAt(p []byte, _ int64) (int, error) {
	clear(p)
	return len(p), nil
}

func writeGzip(path string, write func(io.Writer) error) error {
	return writeFile(path, func(w io.Writer) error {
		member, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // The level is valid.
		return errors.Join(write(member), member.Close())
	})
}
