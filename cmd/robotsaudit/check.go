package main

import (
	"bufio"
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/usage"
	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

type checkOptions struct {
	agents           []string
	dialect          robots.Dialect
	dialectSet       []robots.Dialect // shown side by side, if not nil
	json             bool
	failOnDisallowed bool
}

func newCheckCommand() *cobra.Command {
	var options checkOptions
	cmd := &cobra.Command{
		Use:   "check ROBOTS [URL...]",
		Short: "Test URLs against one robots.txt",
		Long: `Test URLs against one robots.txt, and show the line that decides each.

ROBOTS is a file, or - for standard input; nothing is downloaded. A URL is whole,
or a path that starts with /. With none given, URLs are read from standard input,
one a line. One that cannot be read gets the verdict "unknown".

Exits 0 whatever the verdicts, unless given --fail-on-disallowed.`,
		Example: `  robotsaudit check robots.txt /private/a https://example.com/b --agent GPTBot
  robotsaudit check robots.txt / --agent @ai-training
  robotsaudit check robots.txt /shop/ --agent Googlebot --dialect all
  robotsaudit check robots.txt /a.pdf --agent CCBot --dialect crawlers
  robotsaudit check robots.txt --json < urls.txt`,
		Args: needRobotsFile,
		RunE: func(cmd *cobra.Command, args []string) error { return options.run(cmd, args[0], args[1:]) },
	}
	addAgentFlag(cmd, &options.agents, "*")
	addDialectFlag(cmd, &options.dialect, &options.dialectSet)
	cmd.Flags().BoolVar(&options.json, "json", false, "print one JSON object a line")
	cmd.Flags().BoolVar(&options.failOnDisallowed, "fail-on-disallowed", false, "exit 4 if a URL is disallowed")
	return cmd
}

func (o *checkOptions) run(cmd *cobra.Command, name string, urls []string) error {
	endOnSignal()
	if name == stdinName && len(urls) == 0 {
		return usage.Errorf("standard input cannot hold both robots.txt and the URLs; give the URLs as arguments")
	}
	if len(o.agents) == 1 && o.agents[0] == "" {
		warn(cmd, "--agent is empty, so the rules for * apply")
		o.agents = nil
	}
	if len(o.agents) == 0 {
		o.agents = []string{"*"}
	}
	agents, err := expandAgents(cmd, o.agents)
	if err != nil {
		return err
	}
	body, err := readRobotsFile(name, cmd.InOrStdin())
	if err != nil {
		return err
	}
	c := checker{agents: agents, dialects: []robots.Dialect{o.dialect}}
	if o.dialectSet != nil {
		c.dialects = o.dialectSet
	}
	for _, dialect := range c.dialects {
		c.files = append(c.files, robots.Parse(body, dialect))
	}
	warnOfUnreadText(cmd, name, body, c.dialects)

	out := bufio.NewWriter(cmd.OutOrStdout())
	err = c.checkAll(urlsToCheck(cmd, urls, out), c.printer(out, o.json))
	if err = cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	switch {
	case c.urls == 0:
		warn(cmd, "no URLs to check; give them as arguments or on standard input")
	case c.unreadable > 0:
		warn(cmd, "could not read %s; give a whole http, https or ftp URL, "+
			"or a path that starts with /", plaintext.Count(c.unreadable, "URL"))
	}
	if o.failOnDisallowed && c.anyDisallowed {
		return exitFound
	}
	return nil
}

// warnOfUnreadText warns if the file is empty, or has a fault that makes crawlers skip much of it.
// A verdict of "allowed" then says little about what the author meant.
func warnOfUnreadText(cmd *cobra.Command, name string, body []byte, dialects []robots.Dialect) {
	if len(body) == 0 {
		warn(cmd, "%s is empty, which allows everything", name)
	}
	reported := map[string]bool{}
	for _, dialect := range dialects {
		for _, finding := range robots.Lint(body, dialect) {
			if slices.Contains([]string{"utf16", "html", "too_large"}, finding.Code) && !reported[finding.Message] {
				reported[finding.Message] = true
				warn(cmd, "%s:%d: %s", name, finding.Line, finding.Message)
			}
		}
	}
}

// A checker judges URLs by one robots.txt.
type checker struct {
	agents   []string
	dialects []robots.Dialect
	files    []*robots.File // as each dialect reads it

	urls, unreadable int
	anyDisallowed    bool
}

// A checkedURL is the answer of each dialect for one URL and agent.
type checkedURL struct {
	url, agent string
	readable   bool
	matches    []robots.Match
}

func (c *checker) checkAll(urls iter.Seq2[string, error], show func(checkedURL) error) error {
	matches := make([]robots.Match, len(c.files))
	for url, err := range urls {
		if err != nil {
			return err
		}
		path, readable := pathToCheck(url)
		c.urls++
		if !readable {
			c.unreadable++
			clear(matches)
		}
		for _, agent := range c.agents {
			for i := 0; readable && i < len(c.files); i++ {
				matches[i] = c.files[i].Agent(agent).Match(path)
				c.anyDisallowed = c.anyDisallowed || !matches[i].Allowed
			}
			if err := show(checkedURL{url, agent, readable, matches}); err != nil {
				return err
			}
		}
	}
	return nil
}

// pathToCheck returns the path and query of a URL or a bare path. An empty path
// is "/", as it is in a URL.
func pathToCheck(url string) (string, bool) {
	path := strings.TrimSpace(url)
	if len(url) <= weburl.MaxLength && (path == "" || path[0] == '/') {
		path, _, _ = strings.Cut(path, "#")
		return cmp.Or(path, "/"), true
	}
	u, ok := weburl.Parse(url)
	return u.Path, ok
}
