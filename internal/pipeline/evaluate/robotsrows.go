package evaluate

import (
	"crypto/sha256"
	"net/http"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
	"github.com/robotsaudit/robotsaudit/internal/bodies"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/record"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/resolve"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/work"
	"github.com/robotsaudit/robotsaudit/internal/tally"
	"github.com/robotsaudit/robotsaudit/report"
)

// sourceTables writes what verdicts rest on, for run and for filter: the tables robots, bodies and signals.
type sourceTables struct {
	parts         *parts
	tally         *tally.Audit
	bodiesWritten map[[sha256.Size]byte]struct{}
	listed        filesListed // of the current origin
}

func newSourceTables(job *work.Job, resolved *resolve.Result, to *parts) sourceTables {
	return sourceTables{
		parts: to, tally: tally.NewAudit(resolved.Agents, job.Plan.Options), bodiesWritten: map[[sha256.Size]byte]struct{}{},
	}
}

// fetch writes the rows of robots, bodies and groups.
func (a *auditor) fetch(o *origin, f *record.Fetch, isNewVersion bool) error {
	if err := a.writeFetch(o, f, isNewVersion); err != nil || !isNewVersion {
		return err
	}
	return a.writeGroups(o, bodies.VersionOf(f.Rules))
}

func (t *sourceTables) writeFetch(o *origin, f *record.Fetch, isNewVersion bool) error {
	row := robotsRow(o, f)
	version := bodies.VersionOf(f.Rules)
	if version != nil {
		file := version.File()
		row.Warnings, row.Sitemaps = version.Warnings(), file.Sitemaps()
		row.HostDirective, row.CleanParams = file.Host(), file.CleanParams()
	}
	t.tally.AddFetch(&row)
	if err := t.parts.robots.write(o.name, &row); err != nil || !isNewVersion {
		return err
	}
	if _, isWritten := t.bodiesWritten[version.Digest]; isWritten {
		return nil
	}
	t.bodiesWritten[version.Digest] = struct{}{}
	return t.parts.bodies.write(o.name, &report.Body{SHA256: version.SHA256, Body: f.Body})
}

// robotsRow returns the fetch's row, without the columns that describe its body's content.
func robotsRow(o *origin, f *record.Fetch) report.Fetch {
	row := report.Fetch{
		RobotsID: f.ID, Origin: o.name, FetchTime: f.Time, FetchStatus: statusOf(f),
		Outcome: string(f.Outcome(o.options.Dialect)), RedirectChain: f.Hops,
		BodySHA256: bodyDigestOf(f.Rules), BodyBytes: report.Optional[int64]{Value: f.BodyBytes, Valid: f.HasLength},
		Place: f.Place, ContentType: f.ContentType, Fault: string(f.Fault), PayloadDigest: f.PayloadDigest,
		FetchKind: string(f.Kind), CacheMaxAgeSeconds: unlessZero(int64(f.CacheMaxAge / time.Second)),
		RetriesDropped: f.RetriesDropped, AnyScheme: f.AnyScheme,
		ClientIP: f.Address.IP, AddressCheck: string(f.Address.Check),
	}
	fillRequest(&row.Request, f.UserAgent, f.Client, f.TimePrecision, f.Position.Number)
	return row
}

func fillRequest(to *report.Request, userAgent string, client analyze.Client, precision time.Duration, number int64) {
	to.UserAgent, to.RecordNumber = userAgent, unlessZero(number)
	to.SetClient(client)
	if precision > 0 {
		// Times are kept to the microsecond.
		to.TimePrecisionMicros = report.Some(max(precision.Microseconds(), 1))
	}
}

func unlessZero(n int64) report.Optional[int64] {
	return report.Optional[int64]{Value: n, Valid: n != 0}
}

// statusOf returns the status as the robots table has it.
func statusOf(f *record.Fetch) int {
	if f.NotModified {
		return http.StatusNotModified
	}
	return f.Status
}

// bodyDigestOf returns the SHA-256 of the body behind the rules, or "" if there is none.
func bodyDigestOf(rules analyze.Rules) string {
	if version := bodies.VersionOf(rules); version != nil {
		return version.SHA256
	}
	return ""
}

func (a *auditor) writeGroups(o *origin, version *bodies.Version) error {
	for _, agent := range version.NamedAgents() {
		group := agent.Group
		allow, disallow := group.RuleCounts()
		row := report.Group{
			Origin: o.name, BodySHA256: version.SHA256, Agent: agent.Token, Policy: string(group.Policy()),
			AllowRules: int64(allow), DisallowRules: int64(disallow), CrawlDelay: crawlDelay(group),
			AgentAsWritten: agent.AsWritten,
		}
		if err := a.parts.groups.write(o.name, &row); err != nil {
			return err
		}
	}
	return nil
}

func crawlDelay(group *robots.Group) report.Optional[float64] {
	delay, ok := group.CrawlDelay()
	return report.Optional[float64]{Value: float64(delay) / float64(time.Second), Valid: ok}
}
