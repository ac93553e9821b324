package history

import (
	"strings"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/confirm"
	"github.com/robotsaudit/robotsaudit/report"
)

// The parts that a record can play in a fetch.
const (
	RoleRedirect = "redirect"
	RoleRobots   = "robots"   // the last hop, or a supplied file
	RoleOriginal = "original" // the record that a revisit stands for
)

// A Citation is what a fetch's row says of one of its records.
type Citation struct {
	Role string
	confirm.Claim
}

// ShowsClient reports whether the input itself shows who made a request. A crawler with no User-Agent
// was named by --crawler.
func ShowsClient(r *report.Request) bool {
	return r.ClientKind != "" && (r.UserAgent != "" || r.Crawler == "")
}

// ClaimOf returns what a capture's row says of its record.
func ClaimOf(row *report.URL) confirm.Claim {
	return confirm.Claim{
		File: row.File, Offset: row.Offset, Type: row.RecordType,
		URL: row.URL, Time: row.FetchTime, Status: row.FetchStatus,
		HasRequest: ShowsClient(&row.Request), Method: row.Method, UserAgent: row.UserAgent,
	}
}

// IsFromGit reports whether a fetch is a commit's version of a file, which has no place on disk.
func IsFromGit(row *report.Fetch) bool { return strings.HasPrefix(row.File, report.GitPrefix) }

// Citations returns what a fetch's row says of its records, or of the file that was supplied.
// A fetch that comes from a log, a table, a folder or git has none.
func Citations(row *report.Fetch) (cited []Citation) {
	answer := confirm.Claim{
		File: row.File, Offset: row.Offset, BodySHA256: row.BodySHA256, PayloadDigest: row.PayloadDigest,
	}
	switch kind := row.ForJudging().Kind; {
	case kind == analyze.FetchSupplied && !IsFromGit(row):
		answer.PlainFile = true
		return []Citation{{RoleRobots, answer}}
	case kind != "":
		return nil
	}
	for i, hop := range row.RedirectChain {
		claim := confirm.Claim{
			File: hop.File, Offset: hop.Offset, URL: hop.URL, Time: hop.FetchTime, Status: hop.Status,
		}
		if i == 0 && ShowsClient(&row.Request) {
			claim.HasRequest, claim.UserAgent = true, row.UserAgent
		}
		switch {
		case i+1 < len(row.RedirectChain):
			claim.Location = row.RedirectChain[i+1].URL
			cited = append(cited, Citation{RoleRedirect, claim})
		case hop.File == row.File && hop.Offset == row.Offset:
			claim.BodySHA256, claim.PayloadDigest = row.BodySHA256, row.PayloadDigest
			cited = append(cited, Citation{RoleRobots, claim})
		default:
			if row.BodySHA256 == "" && row.FetchStatus != hop.Status { // Otherwise the status is the revisit's own.
				answer.Status = row.FetchStatus
			}
			cited = append(cited, Citation{RoleRobots, claim}, Citation{RoleOriginal, answer})
		}
	}
	return cited
}
