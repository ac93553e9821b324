package crawlers

import "testing"

func TestAMistypedNameIsNearItsCrawler(t *testing.T) {
	for token, want := range map[string]string{
		"GTPBot": "GPTBot", "gpt-bot": "GPTBot", "ClaudBot": "ClaudeBot", "GoogleExtended": "Google-Extended",
		"Bitespyder": "Bytespider", "CCBott": "CCBot", "gptbot": "", "MyBot": "", "AlphaBot": "", "*": "",
	} {
		if got := nearest(token); got != want {
			t.Errorf("%s is near %q, want %q", token, got, want)
		}
	}
	for _, c := range All() {
		if near := nearest(c.Token); near != "" {
			t.Errorf("%s is taken for %s", c.Token, near)
		}
	}
}
