package main

import (
	"fmt"
	"io"
	"strconv"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
)

// verdict returns the answer of the dialect with index i.
func (u checkedURL) verdict(i int) string {
	switch {
	case !u.readable:
		return "unknown"
	case u.matches[i].Allowed:
		return "allowed"
	}
	return "disallowed"
}

// printer returns the function that prints each answer. Column widths are fixed beforehand, so that
// answers can be printed as they come.
func (c *checker) printer(out io.Writer, asJSON bool) func(checkedURL) error {
	agentWidth := 0
	for _, agent := range c.agents {
		agentWidth = max(agentWidth, len(agent))
	}
	switch {
	case asJSON:
		return c.jsonPrinter(out)
	case len(c.dialects) > 1:
		return c.tablePrinter(out, max(agentWidth, len("agent")))
	}
	return func(u checkedURL) error {
		why := "no rule applies"
		if match := u.matches[0]; match.Line != 0 {
			why = "line " + strconv.Itoa(match.Line) + ": " + plaintext.Terminal(match.Rule)
		} else if !u.readable {
			why = "not a URL or a path"
		}
		agent, url := plaintext.Terminal(u.agent), plaintext.Terminal(u.url)
		_, err := fmt.Fprintf(out, "%-10s  %-*s  %s  (%s)\n", u.verdict(0), agentWidth, agent, url, why)
		return err
	}
}

// tablePrinter sets the dialects side by side, each verdict with its line.
func (c *checker) tablePrinter(out io.Writer, agentWidth int) func(checkedURL) error {
	row := func(cell func(i int) string, agent, url string) error {
		for i, dialect := range c.dialects {
			fmt.Fprintf(out, "%-*s ", max(14, len(dialect.String())+1), cell(i))
		}
		_, err := fmt.Fprintf(out, "%-*s  %s\n", agentWidth, plaintext.Terminal(agent), plaintext.Terminal(url))
		return err
	}
	_ = row(func(i int) string { return c.dialects[i].String() }, "agent", "url") // out keeps its first error
	return func(u checkedURL) error {
		return row(func(i int) string {
			if line := u.matches[i].Line; line != 0 {
				return u.verdict(i) + ":" + strconv.Itoa(line)
			}
			return u.verdict(i)
		}, u.agent, u.url)
	}
}

type checkJSON struct {
	URL     string  `json:"url"`
	Agent   string  `json:"agent"`
	Dialect string  `json:"dialect,omitempty"` // only where there are several
	Verdict string  `json:"verdict"`
	Line    *int    `json:"line"`
	Rule    *string `json:"rule"`
}

func (c *checker) jsonPrinter(out io.Writer) func(checkedURL) error {
	encoder := plaintext.NewJSONEncoder(out)
	encoder.SetEscapeHTML(false)
	return func(u checkedURL) error {
		for i, match := range u.matches {
			row := checkJSON{URL: plaintext.ValidUTF8(u.url), Agent: u.agent, Verdict: u.verdict(i)}
			if len(c.dialects) > 1 {
				row.Dialect = c.dialects[i].String()
			}
			if match.Line != 0 {
				row.Line = new(match.Line)
				row.Rule = new(plaintext.ValidUTF8(match.Rule))
			}
			if err := encoder.Encode(row); err != nil {
				return err
			}
		}
		return nil
	}
}
