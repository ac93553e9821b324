package plan

import (
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/robotsaudit/robotsaudit/ingest"
	"github.com/robotsaudit/robotsaudit/internal/tablefile"
)

// A file's content says how it is read. Its name says only whether it belongs to the data of a folder, and so
// whether anything is lost if it cannot be read.

const (
	compressed       = `\.(gz|zstd?|xz|bz2)`
	otherCompression = `\.(lz4|lzma|lzo|lz|br|snappy|sz|deflate|z|gzip)`
	anyCompression   = `(` + compressed + `|` + otherCompression + `)`
)

var (
	archiveName = regexp.MustCompile(`(?i)\.(w?arc|wet)(` + compressed + `)?(\.open)?$|\.wacz$`)
	tableName   = regexp.MustCompile(
		`(?i)\.(parquet|arrow|jsonl|ndjson|csv|tsv)(` + compressed + `)?$|\.json` + compressed + `$`)
	// corpusName matches the other names of a corpus's files, which no crawler gives to a list or a report.
	corpusName = regexp.MustCompile(`(?i)^part-[0-9]|\.(feather|ipc|arrows|pq|tgz|tar(` + compressed + `)?)$`)
	// bundleName matches what may hold archives or tables, and cannot be looked into.
	bundleName = regexp.MustCompile(
		`(?i)\.(zip|7z|rar|tgz|tbz2?|txz|tar` + anyCompression + `?)$|\.(w?arc|wet)` + otherCompression + `$`)
	// shardName matches tables that no crawler leaves as a report, and those whose download is unfinished.
	shardName = regexp.MustCompile(`(?i)\.(parquet|arrow)$|\.(jsonl?|ndjson|csv|tsv)` + otherCompression + `$|` +
		`\.(w?arc|wacz|parquet|arrow|jsonl|csv)` + anyCompression + `?\.(part|partial|crdownload|incomplete)$`)
	// otherTableName matches the other names under which rows are stored.
	otherTableName = regexp.MustCompile(`(?i)` + anyCompression + `$|` +
		`\.(xls[xmb]?|ods|orc|avro|feather|ipc|arrows|pq|lance|mds|tfrecords?|h5|hdf5|pkl|pickle|sqlite3?|duckdb)$`)

	// sideFile matches the files in which Hugging Face, Spark, git and people describe a data set.
	sideFile = regexp.MustCompile(`(?i)(^|/)(\.git|\.cache|\.huggingface|\.ipynb_checkpoints|__MACOSX|_delta_log|` +
		`_spark_metadata|_temporary)/|(^|/)(_(common_)?metadata|` +
		`(dataset_infos?|dataset_dict|dataset-metadata|datapackage(-digest)?|croissant|state|config)\.json|` +
		`(readme|licen[cs]e|citation|notice|changelog)(\.(md|txt|rst|cff|bib))?)$`)

	digits = regexp.MustCompile(`[0-9]+`)
)

// isSideFile reports whether the file describes a data set, and is no part of it even if it holds URLs.
func (f *foundFile) isSideFile() bool { return sideFile.MatchString(f.Below) }

// series returns what the file's name shares with the other shards of one set, or "" if it has no number.
func (f *foundFile) series() string {
	name := filepath.ToSlash(f.Name)
	if !digits.MatchString(path.Base(name)) {
		return ""
	}
	return digits.ReplaceAllString(name, "0")
}

// looksLikeData reports whether a file that is no input was probably meant to be one, in a folder from which the
// wanted kind is taken. A hidden file was not, such as the "._a.warc" that macOS leaves, nor was the lock file of
// an open spreadsheet. Among archives, a CSV or JSON file with no URLs is taken for a crawler's report.
func (f *foundFile) looksLikeData(wanted ingest.Kind) bool {
	base := filepath.Base(f.Name)
	switch {
	case strings.HasPrefix(base, "."), strings.HasPrefix(base, "~$"):
		return false
	case archiveName.MatchString(base), bundleName.MatchString(base):
		return true
	case f.Role == RoleRobots:
		return false
	case wanted != ingest.Table:
		return shardName.MatchString(base)
	}
	return tableName.MatchString(base) || shardName.MatchString(base) || otherTableName.MatchString(base) ||
		errors.Is(f.err, tablefile.ErrJSONArray)
}
