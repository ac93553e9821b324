package evaluate

import (
	"math"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// filesListed counts the origin's own files whose statements are in the signals table.
type filesListed struct {
	fetches, tdmFiles int
}

// afterAll is an order that no record has.
const afterAll = math.MaxUint64

// homePreference returns what the origin's robots.txt and tdmrep.json say to the audited agent
// of AI training on its home page. A site of which no page was captured shows its opt-out only so.
func homePreference(o *origin) analyze.Preference {
	if !o.signals || !o.filesState {
		return ""
	}
	home, agent := analyze.Capture{URL: "/"}, o.agents.tokens[0]
	j := o.timeline.JudgeCapture(&home, agent)
	return o.timeline.OptOut(&home, agent, &j, o.tdmFiles.Declarations, nil).AITraining(agent)
}

func (a *auditor) writePageStatements(o *origin, c *capture) error {
	if len(c.Statements) == 0 {
		return nil
	}
	if err := a.writeSiteStatements(o, record.OrderOf(c.Time)); err != nil {
		return err
	}
	return a.writeStatements(o, c.URL, c.Time, c.Statements)
}

// writeSiteStatements writes those of robots.txt and tdmrep.json as far as the
// order, which keeps the table in order of time.
func (t *sourceTables) writeSiteStatements(o *origin, upTo uint64) (err error) {
	listed := &t.listed
	for err == nil {
		var nextFetch, nextFile uint64 = afterAll, afterAll
		if listed.fetches < len(o.Fetches) {
			nextFetch = record.OrderOf(o.Fetches[listed.fetches].Time)
		}
		if listed.tdmFiles < len(o.tdmURLs) {
			nextFile = record.OrderOf(o.tdmFiles.Declarations[listed.tdmFiles].Time)
		}
		switch next := min(nextFetch, nextFile); {
		case next > upTo || next == afterAll:
			return nil
		case next == nextFetch:
			err = t.writeRobotsStatements(o, &o.Fetches[listed.fetches])
			listed.fetches++
		default:
			i := listed.tdmFiles
			err = t.writeStatements(o, o.tdmURLs[i], o.tdmFiles.Declarations[i].Time, o.tdmFiles.File(i).All())
			listed.tdmFiles++
		}
	}
	return err
}

func (t *sourceTables) writeRobotsStatements(o *origin, f *analyze.Fetch) error {
	version := bodies.VersionOf(f.Rules)
	if version == nil || !version.HasStatements() || f.Outcome(o.options.Dialect) != analyze.OutcomeRules {
		return nil
	}
	return t.writeStatements(o, o.name+weburl.RobotsPath, f.Time, version.AllStatements())
}

func (t *sourceTables) writeStatements(o *origin, url string, at time.Time, list []analyze.Statement) error {
	for _, statement := range list {
		row := report.Signal{
			URL: url, Origin: o.name, FetchTime: at,
			Source: statement.Source, Agent: statement.Agent, Key: statement.Key, Value: statement.Value,
		}
		if err := t.parts.signals.write(o.name, &row); err != nil {
			return err
		}
	}
	return nil
}
