package bundle

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/crawlclock"
	"github.com/robotsaudit/robotsaudit/internal/version"
	"github.com/robotsaudit/robotsaudit/report"
)

// formatVersion is the version of what a bundle adds to WACZ. Any change to the bytes of the derived files, even
// to a word of the page, needs a new one, because Verify fails a bundle of this version whose files differ.
const formatVersion = 2

// The files of every bundle.
const (
	packageFile = "datapackage.json"
	digestFile  = "datapackage-digest.json"
	indexFile   = "indexes/index.cdx"
	pagesFile   = "pages/pages.jsonl"

	// The next three are in auditFolder, since py-wacz refuses files at the root. Format 1 had them there.
	findingsFile = "findings.csv"
	recordsFile  = "records.csv"
	reportFile   = "report.html"
	auditFolder  = "audit/"
)

func isAuditFile(base string) bool {
	return base == findingsFile || base == recordsFile || base == reportFile
}

// place returns the name in the bundle of a file for which isAuditFile holds.
func (info *auditInfo) place(base string) string {
	if info.FormatVersion == 1 {
		return base
	}
	return auditFolder + base
}

// derivedFiles are those that follow from the others.
func (info *auditInfo) derivedFiles() []string {
	return []string{info.place(reportFile), indexFile, pagesFile}
}

// isKnownName reports whether export could have given a file this name. No other name is ever used as a path.
func isKnownName(name string) bool {
	return slices.Contains([]string{packageFile, digestFile, indexFile, pagesFile}, name) ||
		isAuditFile(strings.TrimPrefix(name, auditFolder)) ||
		archiveName.MatchString(name) || suppliedName.MatchString(name)
}

func software() string { return "robotsaudit " + version.String() }

// WACZ allows only WARC files in "archive", so ARC records and supplied files have folders of their own.
var (
	archiveName = regexp.MustCompile(
		`^(archive/\d{6,9}((-robotstxt)?-CC-MAIN-\d{14}-\d{14})?\.warc|arc/\d{6,9}\.arc)\.gz$`)
	suppliedName = regexp.MustCompile(`^supplied/[0-9a-f]{64}\.txt$`)
)

const digitsLayout = "20060102150405"

// nameArchive keeps the hours in the name of a source, if an audit dates its records by them.
func nameArchive(number int, source string, isARC bool) string {
	if isARC {
		return fmt.Sprintf("arc/%06d.arc.gz", number)
	}
	return fmt.Sprintf("archive/%06d%s.warc.gz", number, crawlclock.HoursOf(source).InName())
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
	Name string `json:"name,omitempty"`
	// Type is "file". Without it, Frictionless guesses the types of a list's columns, and refuses rows that differ.
	Type  string `json:"type,omitempty"`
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
	Sources        []sourceFile   `json:"sources"`
	// Withheld counts the selected lines of a server's log that are not listed, since they may be people's.
	Withheld int `json:"withheld"`
	// Addresses has the lists of --addresses for the listed crawlers, by token in lower case.
	Addresses map[string][]netip.Prefix `json:"addresses,omitempty"`
}

// A sourceFile is an input that the bundle draws on. It has no digest if it was missing or changed at the export.
type sourceFile struct {
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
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
