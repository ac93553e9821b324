// Package problem holds the codes of the problems table, and the type in which the readers of
// archives and of tables report a fault. The manual explains each code.
package problem

import "fmt"

// The faults of archives.
const (
	Truncated      = "truncated"
	CorruptMember  = "corrupt_member"
	BadChecksum    = "bad_checksum"
	BadDigest      = "bad_digest"
	WindowTooLarge = "window_too_large"
	WrongLength    = "wrong_length"
	NoBlankLines   = "missing_blank_lines"
	ShortRecord    = "short_record"
	Junk           = "junk"
	BadHeader      = "bad_header"
	HeaderTooLong  = "header_too_long"
	ZeroedRobots   = "zeroed_robots"
	BadWACZ        = "bad_wacz"
	BadHAR         = "bad_har"
)

// The faults of tables. A malformed row is still returned, after its Fault.
const (
	BadRow       = "bad_row"
	RowTooLong   = "row_too_long"
	BadTableData = "bad_table_data"
)

// The faults that an audit finds in what was read. No reader gives them.
const (
	BadURL     = "bad_url"
	BadTime    = "bad_time"
	Unreadable = "unreadable_input"
)

// A Fault is something wrong at one place in a file. Reading can go on after one.
type Fault struct {
	Offset int64 // -1 when the fault has no place in the file
	Code   string
	Detail string
	Lost   bool // records were or may have been lost
}

func (f *Fault) Error() string { return f.Detail }

// AlteredRecord returns the fault of a record that does not match its digest.
func AlteredRecord(url string, offset int64) Fault {
	detail := fmt.Sprintf("the record of %.200q does not match its WARC-Block-Digest, "+
		"so it was changed after it was written; it is not used as a robots.txt", url)
	return Fault{Offset: offset, Code: BadDigest, Detail: detail}
}
