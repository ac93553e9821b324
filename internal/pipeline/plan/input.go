package plan

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/gitlog"
	"github.com/robotsaudit/robotsaudit/internal/sitepath"
	"github.com/robotsaudit/robotsaudit/internal/store"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// A Role says what an input supplies.
type Role string

// The roles, as the manifest spells them.
const (
	RoleAudit  Role = "audit"  // captures, and any robots.txt among them
	RoleRobots Role = "robots" // robots.txt only
	RoleSites  Role = "sites"  // the list of --sites
	RoleIndex  Role = "index"  // the places of records
)

// A Kind says how an input is read.
type Kind int

// The kinds of input.
const (
	KindCaptures  Kind = iota // an archive, a log or a table of URLs
	KindRecords               // the Records of an archive, which an index led to
	KindFileTable             // a table of robots.txt files
	KindSiteFiles             // Files that are named after their sites
	KindCopies                // Copies whose origins are stated
	KindGit                   // the History of a folder, or of one file whose origin is that of Copies[0]
	KindEarlier               // a part of an earlier audit's robots or signals table
	KindDeferred              // such a part that an import task reads, and not the scan
	KindIndex                 // an index, which the index stage searches
	KindSiteList              // the list of --sites, which each stage reads for itself
)

// An Input is one file that a plan reads, or a group of small ones.
type Input struct {
	Name string `json:"name"` // is as given, without any credentials
	Role Role   `json:"role"`
	Kind Kind   `json:"kind,omitempty"`
	// Source is the index in Options.Robots of the first word that led to an input of RoleRobots.
	Source int `json:"source,omitempty"`
	// Below is its path within the folder or glob where it was found, with slashes.
	Below string `json:"below,omitempty"`
	// Entry has an address that is valid wherever a task runs. It may contain credentials.
	Entry store.Entry `json:"entry"`
	// Digest is the SHA-256 of a copy of a pipe, or of a part of an earlier audit. Their
	// modification times would change without any change of content.
	Digest string `json:"digest,omitempty"`
	// IsArchive says that it is an archive whose records a filter copies.
	IsArchive bool `json:"is_archive,omitempty"`
	// LacksURLs says that it is a table of a corpus that has no column of URLs.
	LacksURLs bool `json:"lacks_urls,omitempty"`
	// Unreadable says why the input cannot be read, which is to become a problem.
	Unreadable string `json:"unreadable,omitempty"`

	// The other fields are for some kinds only.

	Copies []Copy `json:"copies,omitempty"`
	// Files are paths below FolderName. Entry has the address of the first, and the size of all.
	Files      []string `json:"files,omitempty"`
	FolderName string   `json:"folder_name,omitempty"`
	// Naming reads the paths of Files, or of a folder's History.
	Naming   sitepath.Naming `json:"naming,omitzero"`
	History  *gitlog.History `json:"history,omitempty"`
	Versions int64           `json:"versions,omitempty"` // counts those of the History
	// Records are in the order of their offsets.
	Records []Record `json:"records,omitempty"`
	// Base is the address that an index's paths are relative to, and BaseName is how it was given.
	Base     string `json:"base,omitempty"`
	BaseName string `json:"base_name,omitempty"`
	// Quoting is the value of --quoting, for a list of sites.
	Quoting string `json:"quoting,omitempty"`
	// Earlier is set for a part of any table of an earlier audit.
	Earlier *EarlierPart `json:"earlier,omitempty"`
}

// A Record is what an index says of one record of an archive. A Length, Time or Status of 0 is not known.
type Record struct {
	store.Range
	URL    string
	Time   time.Time `json:",omitzero"`
	Status int       `json:",omitempty"`
}

// A Copy is an answer to a request for robots.txt that is in no archive or table.
type Copy struct {
	Name string      // is what the output calls its file
	File store.Entry // holds its body. The address is empty if there is none
	// Origin is the one whose answer this is. With AnyScheme, an https origin stands for http too.
	Origin    weburl.Origin
	AnyScheme bool
	// Kind is analyze.FetchSupplied or analyze.FetchSnapshot.
	Kind          analyze.FetchKind
	Time          time.Time // is zero if it is not known
	TimePrecision time.Duration
	Status        int
	// IsVerbatim says that the body is judged as it is, as earlier releases judged every copy.
	IsVerbatim bool `json:",omitempty"`
}

// IsNamed reports whether the copy was given as ORIGIN=FILE or ORIGIN@TIME=FILE.
func (c *Copy) IsNamed() bool { return c.Kind == analyze.FetchSupplied && !c.AnyScheme }

// Named makes sure that an error names the input.
func (in *Input) Named(err error) error {
	if err == nil || strings.Contains(err.Error(), in.Name) {
		return err
	}
	return fmt.Errorf("%s: %w", in.Name, err)
}

// CanBeCut reports whether the input is an archive or table that is read through, which workers can share.
func (in *Input) CanBeCut() bool {
	return (in.Kind == KindCaptures || in.Kind == KindFileTable) && in.Unreadable == "" && in.Earlier == nil &&
		!in.IsArchive // Its records are numbered from its start.
}

// ContentVersion changes when the input does.
func (in *Input) ContentVersion() string { return cmp.Or(in.Digest, in.Entry.Version) }
