package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/testkit/crawlgen"
)

// tableSites is how many sites the small pages and the URL tables are spread over.
const tableSites = 30_000

// A generator fills an empty folder with a corpus.
type generator func(b *bench, dir string) error

var corpora = map[string]generator{
	"pages":      crawl(10_000, 1_000, 160),
	"small":      crawl(300_000, tableSites, 0),
	"joined":     joinedPages,
	"files":      manyFiles,
	"real":       repeatedReal,
	"study":      study,
	"robots":     func(b *bench, dir string) error { return crawlgen.WriteRobots(dir, b.config(0, tableSites, 0)) },
	"table-1.2m": urlTable(1_200_000, 0.05),
	"table-3m":   urlTable(3_000_000, 0.05),
	"table-12m":  urlTable(12_000_000, 0.05),
	"hot":        urlTable(12_000_000, 0.9),
	"origins":    manyOrigins(200_000),
	"origins-1m": manyOrigins(1_000_000),
	"fetches":    manyFetches,
	"history":    history(200_000),
	"history-2m": history(2_000_000),
	"growth":     scenariosOf("growth"),
	"limits":     scenariosOf("limits"),
	"log":        accessLog,
	"documents":  documents,
	"outsized":   outsized,
}

// corpora lists the corpora that j reads, starting with the one that holds its right verdicts.
func (j *job) corpora() []string {
	var names []string
	for _, arg := range append([]string{j.truth}, j.args...) {
		for path := range strings.SplitSeq(arg, "'") { // SQL quotes its paths
			if name, _, ok := strings.Cut(path, "/"); ok && corpora[name] != nil {
				names = append(names, name)
			}
		}
	}
	return names
}

// ensureCorpora makes the corpora that j needs and that are not there yet.
func (b *bench) ensureCorpora(j *job) error {
	for _, name := range j.corpora() {
		if stamp, err := os.ReadFile(b.stampPath(name)); err == nil && string(stamp) == b.stamp(name) {
			continue
		}
		log.Printf("making the corpus %s", name)
		// Linux includes a parent's peak memory in its children's, so a separate process generates the corpus.
		cmd := b.command(b.self, "-binary", b.binary, "-dir", b.dir, "-scale", fmt.Sprint(b.scale), "-real", b.realDir,
			"generate", name)
		if _, err := output(cmd); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) generate(name string) error {
	if corpora[name] == nil {
		return fmt.Errorf("there is no corpus named %q", name)
	}
	dir := filepath.Join(b.dir, name)
	if err := errors.Join(os.RemoveAll(b.stampPath(name)), os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	if err := corpora[name](b, dir); err != nil {
		return err
	}
	return os.WriteFile(b.stampPath(name), []byte(b.stamp(name)), 0o644)
}

func (b *bench) stampPath(name string) string { return filepath.Join(b.dir, name+".done") }

// stamp returns the settings, other than the scale, that a corpus depends on. It is saved beside a finished corpus,
// which is made again if they change.
func (b *bench) stamp(name string) string {
	if isReal(name) {
		return b.realDir
	}
	return ""
}

// isReal reports whether a corpus is made from the folder of real archives.
func isReal(corpus string) bool { return corpus == "real" || corpus == "study" }

func (b *bench) scaled(n int) int { return max(1, int(float64(n)*b.scale)) }

func (b *bench) config(captures, sites int, pageKB float64) crawlgen.Config {
	c := crawlgen.DefaultConfig()
	c.Captures, c.Sites = b.scaled(captures), b.scaled(sites)
	c.PageKB = pageKB
	return c
}

func crawl(captures, sites int, pageKB float64) generator {
	return func(b *bench, dir string) error { return crawlgen.Write(dir, b.config(captures, sites, pageKB)) }
}

func manyFiles(b *bench, dir string) error {
	c := b.config(40_000, 10_000, 0)
	c.Files = b.scaled(10_000) // in each of two folders
	return crawlgen.Write(dir, c)
}

func joinedPages(b *bench, dir string) error {
	return writeFile(filepath.Join(dir, "all.warc.gz"), func(w io.Writer) error {
		for _, path := range glob(b.dir, "pages/*/*.gz") {
			if err := readFile(path, func(r io.Reader) error { _, err := io.Copy(w, r); return err }); err != nil {
				return err
			}
		}
		return nil
	})
}

// repeatedReal copies the real archives of pages until a program's start-up time does not matter.
func repeatedReal(b *bench, dir string) error {
	var intact []string
	for _, path := range glob(b.realDir, "*.warc.gz") {
		// The study has rows of its own, and igzip gives up on a damaged file.
		if filepath.Base(path) != studySource && readFile(path, inflate) == nil {
			intact = append(intact, path)
		}
	}
	if intact == nil {
		return fmt.Errorf("%s holds no intact .warc.gz file", b.realDir)
	}
	for round, size := 0, 0; size < b.scaled(300<<20); round++ {
		for _, path := range intact {
			name := fmt.Sprintf("%03d-%s", round, filepath.Base(path))
			err := writeFile(filepath.Join(dir, "warc", name), func(w io.Writer) error {
				return readFile(path, func(r io.Reader) error {
					n, err := io.Copy(w, r)
					size += int(n)
					return err
				})
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func inflate(r io.Reader) error {
	members, err := gzip.NewReader(r)
	if err == nil {
		_, err = io.Copy(io.Discard, members)
	}
	return err
}

// glob returns the paths below dir that match pattern. Special characters in dir itself have no meaning.
func glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are constants
	for i := range paths {
		paths[i] = filepath.Join(dir, paths[i])
	}
	return paths
}

func readFile(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(read(file), file.Close())
}

// writeFile creates a file and its folder. write may ignore errors, since the buffer keeps the first for Flush.
func writeFile(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 1<<20)
	return errors.Join(write(w), w.Flush(), file.Close())
}
