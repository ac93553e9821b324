package evaluate

import (
	"github.com/robotsaudit/robotsaudit/analyze"
)

// isReserved reports whether the statements in force reserve the capture from an agent, and notes what they say.
func (d *decider) isReserved(o *origin, c *capture, agent int) bool {
	token := o.agents.tokens[agent]
	inForce := o.optOut(c, agent)
	preference := inForce.AITraining(token)
	if preference != "" {
		d.decision.AITraining = preference
	}
	if preference == analyze.Reserved {
		d.decision.Statement = reservingStatement(inForce, token)
	}
	return preference == analyze.Reserved
}

// reservingStatement describes a statement that would reserve the page by itself.
func reservingStatement(inForce analyze.OptOut, agent string) string {
	for _, list := range [...][]analyze.Statement{inForce.Page, inForce.TDMRep, inForce.Robots} {
		for i, s := range list {
			if (analyze.OptOut{Page: list[i : i+1]}).AITraining(agent) != analyze.Reserved {
				continue
			}
			if s.Value == "" {
				return s.Source + ": " + s.Key
			}
			return s.Source + ": " + s.Key + "=" + s.Value
		}
	}
	return ""
}

// writePageStatements writes what the page of a row says, if that is about training. The rows of a page come together.
func (d *decider) writePageStatements(o *origin, c *capture) error {
	if d.decision.AITraining == "" {
		return nil
	}
	if c.Statements != nil || c.Path == d.current.listedPage {
		return d.writeStatements(o, c.URL, c.Time, c.Statements)
	}
	d.current.listedPage = c.Path
	for _, page := range c.pageCopies {
		if err := d.writeStatements(o, c.URL, page.Time, page.Statements(c.Path)); err != nil {
			return err
		}
	}
	return nil
}
