package robots_test

import (
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func TestIsHTMLPage(t *testing.T) {
	cases := []struct {
		name, body string
		want       bool
	}{
		{"page", "<!DOCTYPE html>\n<title>Just a moment</title>", true},
		{"after a mark and spaces", "\uFEFF \r\n\t\f<html>", true},
		{"XML error", `<?xml version="1.0"?><Error>AccessDenied</Error>`, true},
		{"rules without an agent", "<pre>\nDisallow: /\n</pre>", true},
		{"agent in a sentence", "<p>Your User-agent: curl</p>", true},
		{"the request's headers", "<pre>Blocked:\nHost: a.example\nUser-Agent: CCBot/2.0\n</pre>", true},
		{"one line over the size limit", "<html>" + strings.Repeat("x", 600<<10), true},
		{"rules in markup", "<html><pre>\nuser-agent: *\nDisallow: /\n</pre>", false},
		{"markup after a comment", "# <html>\n<html>", false},
		{"no markup", "<<<<<<< HEAD", false},
		{"text", "Not found", false},
		{"empty", "", false},
	}
	for _, c := range cases {
		for _, dialect := range everyDialect {
			if got := robots.Parse([]byte(c.body), dialect).IsHTMLPage(); got != c.want {
				t.Errorf("%s, %s: got %v", c.name, dialect, got)
			}
		}
	}
}
