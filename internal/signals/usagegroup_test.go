package signals

import (
	"slices"
	"testing"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func TestGroupForTraining(t *testing.T) {
	const group = "User-agent: *\nDisallow: /\n\nUser-agent: __Usage_AI-Training\nDisallow: /a\nAllow: /a/press\n"
	for _, c := range []struct {
		text, path string
		want       analyze.Preference
	}{
		{group, "/a/b", analyze.Reserved},
		{group, "/a/press", analyze.Granted},
		{group, "/b", analyze.Granted},
		{"User-agent: *\nDisallow: /\n", "/a", ""},
		{"User-agent: __usage_ai-training-extra\nDisallow: /\n", "/a", ""},
		{"User-agent: *\nContent-Signal: ai-train=no\nAllow: /\n" + group, "/b", analyze.Reserved},
	} {
		for _, dialect := range append(robots.Dialects(), robots.CrawlerDialects()...) {
			list := ForAgent(robots.Parse([]byte(c.text), dialect), "GPTBot").Match(c.path, false)
			got := analyze.OptOut{Robots: list}.AITraining("GPTBot")
			if got != c.want && (c.text == group || dialect == robots.RFC9309) {
				t.Errorf("%s, %s in %q: got %q, want %q", dialect, c.path, c.text, got, c.want)
			}
		}
	}
	want := []Statement{
		newStatement("usage-group", "*", "ai-training", "disallow /a"),
		newStatement("usage-group", "*", "ai-training", "allow /a/press"),
	}
	if got := FromRobots(parse(group)); !slices.Equal(got, want) {
		t.Errorf("the rows are %v", got)
	}
}

func TestTagsAboutTraining(t *testing.T) {
	for _, c := range []struct {
		url, contentType, tag string
		want                  analyze.Preference
	}{
		{"/a", "text/html", "Bingbot: AI-Training: Disallow", analyze.Reserved},
		{"/a", "text/html", "googlebot: ai-training:disallow", ""},
		{"/a", "text/html", "ai-training:allow", analyze.Granted},
		{"/a", "text/html", "ai-grounding:disallow", ""},
		{"/a", "text/html", "ai-grounding:disallow, noai", analyze.Reserved},
		{"/a", "Image/PNG", "noimageai", analyze.Reserved},
		{"/a.JPG?w=1", "binary/octet-stream", "noimageai", analyze.Reserved},
		{"/File:a.jpg", "text/html", "noimageai", ""},
	} {
		list := FromPage("https://a.example"+c.url, []byte("X-Robots-Tag: "+c.tag+"\r\n"), c.contentType, nil)
		if got := (analyze.OptOut{Page: list}).AITraining("bingbot"); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
