package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

const (
	logOrigin = "https://www.site-0.example"
	logTime   = "02/Jan/2006:15:04:05 -0700"
	logFlags  = "log/access.log --origin " + logOrigin + " --robots " + logOrigin + "=log/robots.txt " + memoryFlag

	// Of the log's User-Agents, the first ownNames are crawlers with a name of their own, and those up to
	// logCrawlers are versions of GPTBot. The rest are browsers. Each has a public address of its own.
	ownNames    = 1000
	logCrawlers = 1500
	logAgents   = 5000

	logPrefixes = 10_000
)

// parseLog is the peer: DuckDB reads the fields of the log that an audit keeps, and writes them as Parquet.
const parseLog = `COPY (
	SELECT '` + logOrigin + `' || split_part(request, ' ', 2) AS url, split_part(request, ' ', 1) AS method,
		strptime(day || zone, '[%d/%b/%Y:%H:%M:%S%z]') AS fetch_time, status::INTEGER AS status, ip, referrer, agent
	FROM read_csv('log/access.log', delim = ' ', quote = '"', header = false, all_varchar = true,
		names = ['ip', 'ident', 'user', 'day', 'zone', 'request', 'status', 'bytes', 'referrer', 'agent'])
) TO '` + outDir + `' (FORMAT parquet, COMPRESSION zstd)`

// accessLog makes one site's combined log of a day, and a list of GPTBot's addresses.
func accessLog(b *bench, dir string) error {
	rows := filepath.Join(dir, "rows.csv")
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "robots.txt"), []byte(privateRule), 0o644),
		writeFile(filepath.Join(dir, "prefixes.txt"), writePrefixes),
		writeFile(rows, func(truth io.Writer) error {
			return writeFile(filepath.Join(dir, "access.log"), func(log io.Writer) error {
				writeLog(log, truth, b.scaled(5_000_000))
				return nil
			})
		}),
		writeTables(dir, "FROM 'rows.csv'"),
		os.Remove(rows),
	)
}

// network returns the first three bytes of the address of the nth User-Agent.
func network(n int) string { return fmt.Sprintf("23.%d.%d", n/250, n%250) }

// writePrefixes lists every other network, so that no two can be joined and half of GPTBot's requests are in range.
func writePrefixes(w io.Writer) error {
	for n := range logPrefixes {
		fmt.Fprintf(w, "%s.0/24\n", network(2*n))
	}
	return nil
}

// writeLog writes the lines of the log, and the right verdict of each as CSV.
func writeLog(log, truth io.Writer, lines int) {
	const secondsInDay = 24 * 60 * 60
	fmt.Fprintln(truth, "url,seconds,ccbot,gptbot")
	for i := range lines {
		agent := i * 7919 % logAgents
		at := firstFetch.Add(time.Duration(i*secondsInDay/lines) * time.Second)
		folder, verdict := "docs", "allowed"
		if i%7 == 0 {
			folder = "private"
		}
		if i%7 == 0 && agent < logCrawlers {
			verdict = "disallowed"
		}
		path := fmt.Sprintf("/%s/%016x", folder, uint64(i)*0x9e3779b97f4a7c15)
		fmt.Fprintf(log, `%s.7 - - [%s] "GET %s HTTP/1.1" 200 5120 "%s/docs/%d" "%s"`+"\n",
			network(agent), at.Format(logTime), path, logOrigin, i%1000, logAgent(agent))
		fmt.Fprintf(truth, "%s%s,%d,%s,%[4]s\n", logOrigin, path, at.Unix(), verdict)
	}
}

func logAgent(n int) string {
	switch {
	case n < ownNames:
		return crawlerAgent(n)
	case n < logCrawlers:
		return fmt.Sprintf("Mozilla/5.0 (compatible; GPTBot/1.%d; +https://openai.com/gptbot)", n)
	}
	return fmt.Sprintf("Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "+
		"Chrome/126.0.%d.0 Safari/537.36", n)
}

func crawlerAgent(n int) string {
	return "Mozilla/5.0 (compatible; " + botName(n) + "/1.0; +https://bot.example/)"
}
