package report

import (
	"encoding/json"
	"fmt"
	"io"
	"net/netip"
)

// FormatVersion is the version of the output folder that this package writes.
const FormatVersion = 1

// A Manifest is the content of manifest.json: how an audit was made, and of what.
type Manifest struct {
	FormatVersion int     `json:"format_version"`
	Version       string  `json:"version"` // of the tool
	Command       string  `json:"command"` // "run", "filter" or "trend"
	PlanHash      string  `json:"plan_hash"`
	Options       Options `json:"options"`
	// Agents are those judged, with sets expanded. The first is the audited one.
	Agents []string `json:"agents"`
	// AgentReason says why the first agent was chosen, as a clause.
	AgentReason string `json:"agent_reason"`
	// AgentSets gives the members of each "@set" that was asked for.
	AgentSets map[string][]string `json:"agent_sets,omitempty"`
	// Addresses holds the lists of --addresses as they were read, by token in lower case, and Proxies those of --proxies.
	Addresses map[string][]netip.Prefix `json:"addresses,omitempty"`
	Proxies   []netip.Prefix            `json:"proxies,omitempty"`
	Inputs    []Input                   `json:"inputs"`
	Totals    Totals                    `json:"totals"`
	// Complete is false when records were or may have been lost.
	Complete bool `json:"complete"`
	// BodiesChecked is false when --skim left checksums unchecked.
	BodiesChecked bool   `json:"bodies_checked"`
	Files         []File `json:"files"`
}

// GitPrefix marks a source whose history is read, and not its present content. It also starts the name of each version.
const GitPrefix = "git:"

// The values of Options.At that are not times.
const (
	AtFetch    = "fetch"
	AtLatest   = "latest"
	AtLastGood = "last-good"
	AtEver     = "ever"
)

// Options are the flags that shape an audit's result.
type Options struct {
	Agent      []string `json:"agent"` // as asked for
	Dialect    string   `json:"dialect"`
	At         string   `json:"at"`
	MaxAge     string   `json:"max_age"`
	Robots     []string `json:"robots"`
	URLColumn  string   `json:"url_column"`
	TimeColumn string   `json:"time_column"`
	DateOrder  string   `json:"date_order"`
	Format     string   `json:"format"`
	Skim       bool     `json:"skim"`
	Signals    bool     `json:"signals"`
	KeepGoing  bool     `json:"keep_going"`
	Base       string   `json:"base"`
	Limit      int      `json:"limit"`

	// Subset is the one folder subset=NAME that is read from a listing that has such folders.
	Subset string `json:"subset,omitempty"`

	// Sites is the list that limits which sites get rows.
	Sites  string `json:"sites,omitempty"`
	Origin string `json:"origin,omitempty"`
	Scheme string `json:"scheme,omitempty"`
	// LogFormat describes a log of text lines, and Quoting says whether the quotes of a table are text.
	LogFormat string `json:"log_format,omitempty"`
	Quoting   string `json:"quoting,omitempty"`
	// BodyColumn is the column of a table of robots.txt files that holds them.
	BodyColumn string `json:"body_column,omitempty"`
	// Columns names the columns of the other roles of --column.
	Columns map[string]string `json:"column,omitempty"`
	// DecimalMark is "point" or "comma", if it was given.
	DecimalMark string `json:"decimal_mark,omitempty"`

	Match     string   `json:"match,omitempty"` // "host" or "site"; empty for "origin"
	Crawler   []string `json:"crawler,omitempty"`
	Addresses []string `json:"addresses,omitempty"` // each NAME=SOURCE
	Proxies   []string `json:"proxies,omitempty"`
	// MaxAgeGiven says that MaxAge was given and is the default, in a dialect where giving it makes a difference.
	MaxAgeGiven bool `json:"max_age_given,omitempty"`

	// These are of the filter command alone.
	Unknown      string   `json:"unknown,omitempty"`
	Unreachable  string   `json:"unreachable,omitempty"`
	DropReserved bool     `json:"drop_reserved,omitempty"`
	Write        []string `json:"write,omitempty"` // empty, in earlier releases, for kept and removed
	IDColumn     string   `json:"id_column,omitempty"`
	// MoreURLColumns are the values of --url-column after the first.
	MoreURLColumns []string `json:"more_url_columns,omitempty" flag:"url-column"`
	WeightColumn   string   `json:"weight_column,omitempty"`

	// These are of the trend command alone, which has WeightColumn too. Its sources are in Robots.
	Every string   `json:"every,omitempty"`
	From  string   `json:"from,omitempty"`
	To    string   `json:"to,omitempty"`
	By    []string `json:"by,omitempty"`
}

// UnmarshalJSON also reads the options of an older folder, whose "by" is one string.
func (o *Options) UnmarshalJSON(text []byte) error {
	type plain Options // has no methods, and so does not come back here
	stored := struct {
		*plain
		By json.RawMessage `json:"by"`
	}{plain: (*plain)(o)}
	if err := json.Unmarshal(text, &stored); err != nil || stored.By == nil {
		return err
	}
	if stored.By[0] == '"' {
		stored.By = fmt.Appendf(nil, "[%s]", stored.By)
	}
	return json.Unmarshal(stored.By, &o.By)
}

// An Input is one file that an audit read.
type Input struct {
	Name string `json:"name"`
	// Role is "audit", or "robots" for a file that only supplied robots.txt, "index" for an index
	// that led to such files, or "sites" for the list of --sites.
	Role string `json:"role"`
	Size int64  `json:"size"`
	// Version is the file's modification time, ETag or digest, where one was seen.
	Version string `json:"version"`
	// SHA256 is set for an input whose rows a filter copied.
	SHA256  string `json:"sha256,omitempty"`
	Records int64  `json:"records"`
	// OtherTargets counts the records of dns:, urn: and the like, which are no captures.
	OtherTargets int64 `json:"other_targets"`
	Captures     int64 `json:"captures"`
	Problems     int64 `json:"problems"`
	// NoRequest counts the lines of a log that record no request for a URL, such as a timeout.
	NoRequest int64 `json:"no_request,omitempty"`
	// Columns names the columns that were chosen in a table, by what each was read for: "url", "time" and so on.
	Columns map[string]string `json:"columns,omitempty"`
	// SkippedRows counts the rows of a table of robots.txt files that have neither a body nor a status.
	SkippedRows int64 `json:"skipped_rows,omitempty"`
	// DamagedCopies counts the copies of robots.txt that hold something else, such as an error message.
	DamagedCopies int64 `json:"damaged_copies,omitempty"`
}

// Totals count the rows of an audit. Verdicts are those of the audited agent.
type Totals struct {
	Captures   int64 `json:"captures"` // rows of urls, so exempt ones too
	Allowed    int64 `json:"allowed"`  // exempt ones too
	Disallowed int64 `json:"disallowed"`
	Unknown    int64 `json:"unknown"`
	Exempt     int64 `json:"exempt"`
	// Duplicates counts the records that have no row, because an earlier input holds them too.
	Duplicates int64 `json:"duplicates"`
	// UnknownReasons splits Unknown by reason.
	UnknownReasons map[string]int64 `json:"unknown_reasons"`
	// DisallowedByAgent counts, for each agent judged, the captures disallowed for it.
	DisallowedByAgent map[string]int64 `json:"disallowed_by_agent"`
	Origins           int64            `json:"origins"`
	RobotsFetches     int64            `json:"robots_fetches"`
	Problems          int64            `json:"problems"`
	Lost              int64            `json:"lost"` // the problems that lost records
}

// A File is one file of an output folder.
type File struct {
	Name   string `json:"name"` // within the folder, with forward slashes
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	Rows   int64  `json:"rows"`
	// FirstOrigin and LastOrigin bound the origins in a table's part.
	FirstOrigin string `json:"first_origin,omitempty"`
	LastOrigin  string `json:"last_origin,omitempty"`
}

// ReadManifest reads manifest.json, and refuses a format newer than FormatVersion.
func ReadManifest(r io.Reader) (*Manifest, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	// The version is read alone first: a newer format may have changed the rest.
	var head struct {
		FormatVersion int `json:"format_version"`
	}
	if err := json.Unmarshal(text, &head); err != nil || head.FormatVersion < 1 {
		return nil, fmt.Errorf("manifest.json was not written by robotsaudit, or is damaged")
	}
	if head.FormatVersion > FormatVersion {
		return nil, fmt.Errorf("manifest.json has format version %d, "+
			"and this robotsaudit reads up to version %d: upgrade robotsaudit",
			head.FormatVersion, FormatVersion)
	}
	manifest := new(Manifest)
	if err := json.Unmarshal(text, manifest); err != nil {
		return nil, fmt.Errorf("manifest.json is damaged: %w", err)
	}
	return manifest, nil
}
