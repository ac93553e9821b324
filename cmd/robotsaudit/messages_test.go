package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

// goWords matches what Go's libraries say of a failure. It may only follow our own words for it, in parentheses.
var goWords = regexp.MustCompile(`context (canceled|deadline)|token too long|\bEOF\b|end of JSON|invalid character|` +
	`bufio\.|strconv\.|: (json|flate|gzip|zip|zstd): |(: |^)(open|stat|read|mkdir) \S+: |error in pattern`)

var inParentheses = regexp.MustCompile(`\([^()]*\)`)

func executeIn(ctx context.Context, words string) (code int, messages string) {
	var text strings.Builder
	root := newRootCommand()
	root.SetOut(&text)
	root.SetErr(&text)
	root.SetIn(strings.NewReader(""))
	root.SetArgs(strings.Fields(words))
	return execute(ctx, root), text.String()
}

// enterSample makes a folder the current one that has a small crawl, its audit and its bundle.
func enterSample(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GOMEMLIMIT", "off") // The commands then leave this process's limit alone.
	stopOn(t, os.WriteFile("a.warc.gz", warctest.Gzip(
		warctest.Response("https://a.example/robots.txt", newYear, 200, disallowing("/a")),
		warctest.Response("https://a.example/a", newYear.Add(1e11), 200, "")), 0o666))
	stopOn(t, os.WriteFile("urls.txt", []byte("https://a.example/a\n"), 0o666))
	for _, words := range []string{"run a.warc.gz -o audit", "export audit -o bundle.wacz"} {
		if code, messages := executeIn(t.Context(), words); code != 0 {
			t.Fatal(messages)
		}
	}
}

func TestNoMessageIsABareGoError(t *testing.T) {
	enterSample(t)
	packed := string(warctest.Gzip([]byte(strings.Repeat("a.warc.gz\n", 100))))
	bundle, err := os.ReadFile("bundle.wacz")
	stopOn(t, err)
	files := map[string]string{
		"start.paths.gz": packed[:6], "cut.paths.gz": packed[:len(packed)-12], "long.paths": strings.Repeat("a", 70_000),
		"corrupt.paths.gz": packed[:10] + strings.Repeat("\xff", 50), "checksum.paths.gz": packed[:len(packed)-8] + "12345678",
		"cut.wacz": string(bundle[:len(bundle)/2]), "cut.json": `{"prefixes":[{"ipv4`, "cut.parquet": "PAR1\x00",
	}
	commands := []string{
		"run a.warc.gz -o out --workers x", "run a.warc.gz -o out --skim=maybe", "run [a -o out",
		"run a.warc.gz -o urls.txt/out", "run a.warc.gz -o out --temp-dir urls.txt", "run a.warc.gz -o audit",
	}
	stopOn(t, os.WriteFile(filepath.Join("audit", "summary.json"), []byte(`{"captures":`), 0o666))
	names := []string{"missing", "audit/urls"}
	for name, content := range files {
		stopOn(t, os.WriteFile(name, []byte(content), 0o666))
		names = append(names, name)
	}
	for _, name := range names {
		for _, form := range []string{
			"run @ --base . -o out", "run urls.txt --robots https://a.example=@ -o out", "run a.warc.gz --sites @ -o out",
			"run a.warc.gz --addresses GPTBot=@ -o out", "filter @ --base . --robots a.warc.gz --agent A -o out",
			"trend @ --base . --agent A -o out", "check @ /a", "lint @", "verify @", "explain @ a.example",
		} {
			commands = append(commands, strings.Replace(form, "@", name, 1))
		}
	}
	for _, words := range commands {
		stopOn(t, os.RemoveAll("out"))
		if _, messages := executeIn(t.Context(), words); goWords.MatchString(inParentheses.ReplaceAllString(messages, "")) {
			t.Errorf("%s says %q", words, messages)
		}
	}
}

func TestEveryCommandSaysThatItWasInterrupted(t *testing.T) {
	enterSample(t)
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	for _, words := range []string{
		"run . -o out", "run a.warc.gz -o out", "run a.warc.gz - -o out", "plan . -o out", "trend audit --agent A -o out",
		"filter urls.txt --robots audit --agent A -o out", "explain audit https://a.example/a",
		"export audit -o other.wacz", "verify bundle.wacz",
	} {
		stopOn(t, os.RemoveAll("out"))
		code, messages := executeIn(interrupted, words)
		saysSo := code == int(exitFailed) && strings.Contains(messages, "interrupted")
		if code != 0 && !saysSo || goWords.MatchString(messages) {
			t.Errorf("%s exits with %d, and says: %.400s", words, code, messages)
		}
	}
}
