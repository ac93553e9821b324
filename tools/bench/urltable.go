package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/testkit/crawlgen"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

// urlTable makes a table of URLs on the sites of the corpus named robots.
func urlTable(urls int, hot float64) generator {
	return func(b *bench, dir string) error {
		c := b.config(urls, tableSites, 0)
		c.Hot = hot
		rows := filepath.Join(dir, "rows.csv")
		err := writeFile(rows, func(w io.Writer) error {
			fmt.Fprintln(w, "url,seconds,ccbot,gptbot")
			for p := range crawlgen.Pages(c) {
				fmt.Fprintf(w, "%s,%d,%s,%s\n", p.URL, p.Time.Unix(), p.CCBot, p.GPTBot)
			}
			return nil
		})
		if err == nil {
			err = writeTables(dir, "FROM 'rows.csv'")
		}
		if err != nil {
			return err
		}
		return os.Remove(rows)
	}
}

// writeTables writes truth.parquet and urls.parquet from a query that gives
// url, seconds since 1970, ccbot and gptbot.
func writeTables(dir, query string) error {
	cmd := exec.Command("duckdb", "-c", "COPY ("+query+`) TO 'truth.parquet' (COMPRESSION zstd);
		COPY (SELECT url, make_timestamp(seconds::BIGINT * 1000000) AS fetch_time FROM 'truth.parquet')
		TO 'urls.parquet' (COMPRESSION zstd)`)
	cmd.Dir = dir
	_, err := output(cmd)
	return err
}

// privateRule is the only rule that matches any URL in the corpora below. Their WARC files are not compressed, so
// that they are quick to make.
const privateRule = "User-agent: *\nDisallow: /private/\n"

var firstFetch = time.Date(2025, time.March, 14, 6, 0, 0, 0, time.UTC)

// privateURLs is a query for URLs in no order, spread over some origins and a span of time.
func privateURLs(urls, origins int, span time.Duration) string {
	return fmt.Sprintf(`
		SELECT 'https://www.site-' || (i * 7919 %% %d) || '.example'
				|| if(i %% 7 = 0, '/private/', '/docs/') || md5(i::VARCHAR) AS url,
			%d + i * 104729 %% %d AS seconds, if(i %% 7 = 0, 'disallowed', 'allowed') AS ccbot, ccbot AS gptbot
		FROM range(%d) numbers(i)`, origins, firstFetch.Unix()+1, int(span.Seconds()), urls)
}

func writeFetches(dir string, n int, fetch func(i int) (site int, at time.Time, body string)) error {
	return writeFile(filepath.Join(dir, "robotstxt", "fetches.warc"), func(w io.Writer) error {
		for i := range n {
			site, at, body := fetch(i)
			url := fmt.Sprintf("https://www.site-%d.example/robots.txt", site)
			if _, err := w.Write(warctest.Response(url, at, 200, body, "Content-Type: text/plain")); err != nil {
				return err
			}
		}
		return nil
	})
}

// manyOrigins makes sites with three URLs and a robots.txt of their own.
func manyOrigins(sites int) generator {
	return func(b *bench, dir string) error {
		origins := b.scaled(sites)
		err := writeFetches(dir, origins, func(i int) (int, time.Time, string) {
			return i, firstFetch, fmt.Sprintf("%sSitemap: https://www.site-%d.example/sitemap.xml\n", privateRule, i)
		})
		if err != nil {
			return err
		}
		return writeTables(dir, privateURLs(3*origins, origins, 12*time.Hour))
	}
}

// manyFetches makes one site with a robots.txt of 4 KB that is different each hour.
func manyFetches(b *bench, dir string) error {
	fetches := b.scaled(10_000)
	err := writeFetches(dir, fetches, func(i int) (int, time.Time, string) {
		var body strings.Builder
		body.WriteString(privateRule)
		for offer := range 150 {
			fmt.Fprintf(&body, "Disallow: /offers/%d/\n", i+offer)
		}
		return 0, firstFetch.Add(time.Duration(i) * time.Hour), body.String()
	})
	if err != nil {
		return err
	}
	return writeTables(dir, privateURLs(b.scaled(1_200_000), 1, time.Duration(fetches)*time.Hour))
}
