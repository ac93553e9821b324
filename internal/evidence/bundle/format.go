package bundle

import (
	"fmt"
	"regexp"
	"time"

	"github.com/robotsaudit/robotsaudit/report"
)

// formatVersion is the version of what a bundle adds to WACZ.
const formatVersion = 2

// The files of every bundle.
const (
	packageFile  = "datapackage.json"
	digestFile   = "datapackage-digest.json"
	findingsFile = "findings.csv"
	recordsFile  = "records.csv"
	reportFile   = "report.html"
	indexFile    = "indexes/index.cdx"
	pagesFile    = "pages/pages.jsonl"
)

var fixedFiles = []string{findingsFile, recordsFile, reportFile, indexFile, pagesFile}

// WACZ allows only WARC files in "archive", so ARC records and supplied files have folders of their own.
var (
	archiveName  = regexp.MustCompile(`^(archive/\d{6,9}\.warc|arc/\d{6,9}\.arc)\.gz$`)
	suppliedName = regexp.MustCompile(`^supplied/[0-9a-f]{64}\.txt$`)
)

func nameArchive(number int, isARC bool) string {
	if isARC {
		return fmt.Sprintf("arc/%06d.arc.gz", number)
	}
	return fmt.Sprintf("archive/%06d.warc.gz", number)
}

// A dataPackage is the content of datapackage.json. It has no date, so that one audit always gives the same bytes.
type dataPackage struct {
	Profile     string     `json:"profile"`
	WACZVersion string     `json:"wacz_version"`
	Title       string     `json:"title"`
	Software    string     `json:"software"`
	Audit       auditInfo  `json:"robotsaudit"`
	Resources   []resource `json:"resources"`
}

// A resource is a file of the bundle, or in datapackage-digest.json the package itself.
type resource struct {
	Name  string `json:"name,omitempty"`
	Path  string `json:"path"`
	Hash  string `json:"hash"`
	Bytes int64  `json:"bytes"`
}

// An auditInfo says how the captures were judged.
type auditInfo struct {
	FormatVersion int            `json:"format_version"`
	Version       string         `json:"version"` // of the tool that made the audit
	Options       report.Options `json:"options"`
	// Agent is the first that --agent gave, with sets expanded. It is empty if none was given.
	Agent string `json:"agent"`
	// Complete is false when the audit lost records, or may have.
	Complete bool `json:"complete"`
	// FetchesLeftOut counts the requests for robots.txt that have neither a record nor a usable answer.
	FetchesLeftOut int            `json:"fetches_left_out"`
	Supplied       []suppliedFile `json:"supplied"`
}

// A suppliedFile is a robots.txt that judged an origin, and is in no archive.
type suppliedFile struct {
	Origin              string    `json:"origin"`
	Kind                string    `json:"fetch_kind"`
	Time                time.Time `json:"fetch_time,omitzero"`
	TimePrecisionMicros int64     `json:"time_precision_micros,omitempty"`
	Status              int       `json:"fetch_status"`
	Path                string    `json:"path,omitempty"` // in the bundle; empty for an answer with no body
	Source              string    `json:"source"`
}
