package evaluate

import (
	"math"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// statedUpTo tells how many of an origin's own files have had their statements written.
type statedUpTo struct {
	fetches, tdmFiles int
}

func (a *auditor) writePageStatements(s *site, c *record.Capture) error {
	if len(c.Statements) == 0 {
		return nil
	}
	if err := a.writeSiteStatements(s, record.OrderOf(c.Time)); err != nil {
		return err
	}
	return a.writeStatements(s, c.URL, c.Time, c.Statements)
}

// writeSiteStatements catches up with robots.txt and tdmrep.json as far as the
// order, which keeps the table in order of time.
func (a *auditor) writeSiteStatements(s *site, upTo uint64) (err error) {
	for err == nil {
		nextFetch, nextFile := uint64(math.MaxUint64), uint64(math.MaxUint64)
		if a.stated.fetches < len(s.fetches) {
			nextFetch = record.OrderOf(s.fetches[a.stated.fetches].time)
		}
		if a.stated.tdmFiles < len(s.tdmFiles.captures) {
			nextFile = record.OrderOf(s.tdmFiles.captures[a.stated.tdmFiles].time)
		}
		switch next := min(nextFetch, nextFile); {
		case next > upTo || next == math.MaxUint64:
			return nil
		case next == nextFetch:
			if f := s.fetches[a.stated.fetches]; f.outcome == analyze.OutcomeRules && f.version != nil {
				err = a.writeStatements(s, s.name+weburl.RobotsPath, f.time, signals.FromRobots(f.version.parsed().file))
			}
			a.stated.fetches++
		default:
			file := s.tdmFiles.captures[a.stated.tdmFiles]
			err = a.writeStatements(s, file.url, file.time, s.tdmFile(a.stated.tdmFiles).All())
			a.stated.tdmFiles++
		}
	}
	return err
}

func (a *auditor) writeStatements(s *site, url string, at time.Time, list []signals.Statement) error {
	for _, statement := range list {
		row := report.Signal{
			URL: url, Origin: s.name, FetchTime: at,
			Source: statement.Source, Agent: statement.Agent, Key: statement.Key, Value: statement.Value,
		}
		if err := a.parts.signals.write(s.name, &row); err != nil {
			return err
		}
	}
	return nil
}
