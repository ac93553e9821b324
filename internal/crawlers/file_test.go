package crawlers

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func expandFile(t *testing.T, path, text string) ([]string, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	agents, _, err := Expand([]string{"@" + path})
	return agents, err
}

func TestExpandReadsFiles(t *testing.T) {
	for text, want := range map[string]string{
		"GPTBot\nCCBot": "GPTBot|CCBot",
		"\ufeff# ours\r\n\r\n GPTBot # OpenAI\r\ngptbot\r\n": "GPTBot",
		"A\rB\r":                                "A|B",
		"\xff\xfeA\x00\r\x00\n\x00B\x00":        "A|B",
		"\xfe\xff\x00A\x00\n\x00B":              "A|B",
		"\"A\",\nSogou web spider\nCCBot/2.0\n": "A|Sogou web spider|CCBot",
		"Sitemap: /s\nuser-agent : B\nUser-Agent:A/1.0\nDisallow: /\n#User-agent: C\nUser-agent: *": "B|A|*",
		"User-agent:\nUser-agent: GPTBot (OpenAI)\nUser-agent: Googlebot News\n":                    "GPTBot|googlebot",
	} {
		agents, err := expandFile(t, "bots.txt", text)
		if got := strings.Join(agents, "|"); err != nil || got != want {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestASetOutranksAFileOfItsName(t *testing.T) {
	if agents, err := expandFile(t, "search", "A"); err != nil || !slices.Contains(agents, "Googlebot") {
		t.Errorf("@search gives %q, %v", agents, err)
	}
	if agents, err := expandFile(t, "./search", "A"); err != nil || !slices.Equal(agents, []string{"A"}) {
		t.Errorf("@./search gives %q, %v", agents, err)
	}
}

func TestBadFilesOfAgentsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":    "there are none",
		"A\r\nGPT*\r\n":  "line 2",
		"A\n@bots.txt\n": "line 2",
		"Disallow: /\n":  "line 1",
		"A\x00B\x00":     "UTF-8",
	} {
		_, err := expandFile(t, "bots.txt", text)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "bots.txt") {
			t.Errorf("%q fails with %v, want the file's name and %q", text, err, want)
		}
	}
}

func FuzzTokensInText(f *testing.F) {
	f.Add("GPTBot # a\r\n@search\n")
	f.Add("User-agent: A/1.0\nDisallow: /\n")
	f.Fuzz(func(t *testing.T, text string) {
		tokens, err := tokensInText(text)
		if err == nil && (len(tokens) == 0 || slices.Contains(tokens, "")) {
			t.Errorf("%q gives %q and no error", text, tokens)
		}
	})
}

func TestAgentsHaveALimit(t *testing.T) {
	var names []string
	for i := range maxAgents + 1 {
		names = append(names, fmt.Sprint("bot", i))
	}
	if agents, _, err := Expand(append(names[1:], "BOT1")); err != nil || len(agents) != maxAgents {
		t.Errorf("got %d agents and %v", len(agents), err)
	}
	if _, _, err := Expand(names); err == nil || !strings.Contains(err.Error(), "limit is 10,000") {
		t.Errorf("one more gives %v", err)
	}
}
