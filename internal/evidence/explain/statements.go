package explain

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/signals"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
	"github.com/robotsaudit/robotsaudit/report"
)

// addStatements lists what the page, tdmrep.json and robots.txt say to the agent about the capture.
func (x *explainer) addStatements(c *Capture, judged *analyze.Capture, j *analyze.Judgement) {
	judged.Statements = x.pageStatements(c, judged.URL)
	if x.tdmFiles == nil {
		x.tdmFiles = x.readTDMFiles()
	}
	inForce := x.own.OptOut(judged, c.Agent, j, x.tdmFiles.Declarations, nil)
	if c.AITraining = Text(inForce.AITraining(c.Agent)); c.Decision != nil && !x.Hypothetical {
		c.AITraining = Text(c.Decision.stored.AITraining) // That is for any of the agents.
	}

	add := func(url string, list []analyze.Statement) {
		for _, s := range list {
			c.Statements = append(c.Statements, Statement{url, s.Source, Text(s.Agent), s.Key, Text(s.Value)})
		}
	}
	add(c.URL, inForce.Page)
	add(x.tdmURL, inForce.TDMRep)
	add(x.history.Origin+weburl.RobotsPath, slices.Concat(inForce.Robots, licenses(j)))
}

// licenses returns the License lines of the robots.txt in force.
func licenses(j *analyze.Judgement) []analyze.Statement {
	version := bodies.VersionOf(j.RulesInForce())
	if version == nil {
		return nil
	}
	isOther := func(s analyze.Statement) bool { return s.Source != analyze.SourceLicense }
	return slices.DeleteFunc(signals.FromRobots(version.File()), isOther)
}

func statementOf(row *report.Signal) analyze.Statement {
	return analyze.Statement{Source: row.Source, Agent: row.Agent, Key: row.Key, Value: row.Value}
}

// pageStatements returns those of the capture's own headers and meta tags.
func (x *explainer) pageStatements(c *Capture, path string) (list []analyze.Statement) {
	if !x.InAudit {
		return nil
	}
	isSiteFile := path == weburl.RobotsPath || path == signals.TDMRepPath
	ofURL := report.Equal{Column: "url", Value: c.URL}
	for row := range rowsOf(x.tables, report.Signals, x.origin, ofURL) {
		s := statementOf(row)
		// The rows of a site's two files are mostly their content, which speaks of other URLs.
		isContent := isSiteFile && s.Source != analyze.SourceMeta && s.Source != analyze.SourceRobotsTag
		isOfCapture := row.FetchTime.Equal(c.FetchTime.Time) || c.Decision != nil
		isForAgent := s.Agent == "" || s.Agent == "*" || strings.EqualFold(s.Agent, c.Agent)
		if isOfCapture && !isContent && isForAgent && !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}

// readTDMFiles makes the origin's captures of tdmrep.json again from the signals table.
func (x *explainer) readTDMFiles() *bodies.TDMFiles {
	byTime, urls := map[time.Time][]analyze.Statement{}, map[string]bool{}
	ofTDMRep := report.Equal{Column: "source", Value: analyze.SourceTDMRep}
	for row := range rowsOf(x.tables, report.Signals, x.origin, ofTDMRep) {
		if u, _ := weburl.Parse(row.URL); u.Path == signals.TDMRepPath && !row.FetchTime.IsZero() {
			byTime[row.FetchTime] = append(byTime[row.FetchTime], statementOf(row))
			urls[row.URL], x.tdmURL = true, u.String()
		}
	}
	// In older folders, a 404 that withdrew the file has a row only in the urls table.
	for url := range urls {
		ofURL := report.Equal{Column: "url", Value: url}
		for row := range rowsOf(x.tables, report.URLs, x.origin, ofURL) {
			isGone := row.FetchStatus == http.StatusNotFound || row.FetchStatus == http.StatusGone
			if isGone && row.RecordType != string(ingest.Listed) && !row.FetchTime.IsZero() {
				byTime[row.FetchTime] = nil
			}
		}
	}
	files := new(bodies.TDMFiles)
	for _, at := range slices.SortedFunc(maps.Keys(byTime), time.Time.Compare) {
		files.Add(x.own.Bodies, at, signals.RestoreTDMRep(byTime[at]))
	}
	return files
}
