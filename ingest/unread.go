package ingest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const (
	isWorkbook    = "it is a spreadsheet workbook; save the sheet as CSV"
	isDocument    = "it is a document; copy its URLs into a text file, one on each line"
	unpackIt      = "; unpack it, and name the folder"
	isTar         = "it is a tar file" + unpackIt
	decompressIt  = "; decompress it first, or use gzip, zstd, bzip2 or xz"
	exportIt      = "; export the table as Parquet or CSV"
	tarMagicPlace = 257
)

// unreadFormats holds the formats that people are likely to give as inputs, and that are not read.
var unreadFormats = []struct {
	at            int
	magic, advice string
}{
	{0, "version https://git-lfs.github.com/spec/", "it is a Git LFS pointer, not the file itself; run git lfs pull"},
	{0, "/annex/objects/", "it is a git-annex pointer, not the file itself; run git annex get"},
	{tarMagicPlace, "ustar\x00", isTar},
	{tarMagicPlace, "ustar  \x00", isTar},
	{0, "7z\xbc\xaf\x27\x1c", "it is a 7z file" + unpackIt},
	{0, "Rar!\x1a\x07", "it is a RAR file" + unpackIt},
	{0, "\x04\x22\x4d\x18", "it is compressed with LZ4" + decompressIt},
	{0, "LZIP\x01", "it is compressed with lzip" + decompressIt},
	{0, "\x5d\x00\x00", "it is compressed with LZMA" + decompressIt},
	{0, "\x89LZO\x00", "it is compressed with lzop" + decompressIt},
	{0, "\xff\x06\x00\x00sNaPpY", "it is compressed with Snappy" + decompressIt},
	{0, "\x1f\x9d", "it is compressed with Unix compress" + decompressIt},
	{0, "SQLite format 3\x00", "it is an SQLite database" + exportIt},
	{8, "DUCK\x40\x00", "it is a DuckDB database" + exportIt},
	{0, "Obj\x01", "it is an Avro file" + exportIt},
	{0, "\x89HDF\r\n", "it is an HDF5 file" + exportIt},
	{0, "FEA1\x00", "it is a Feather file of version 1" + exportIt},
	{0, "\x80\x04\x95", "it is a Python pickle" + exportIt},
	{0, "\x80\x05\x95", "it is a Python pickle" + exportIt},
	{0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "it is an Excel workbook or another Office file; save the sheet as CSV"},
	{0, "%PDF-", "it is a PDF document; copy its URLs into a text file, one on each line"},
	{0, `{\rtf`, isDocument},
	{0, "ZIM\x04", "it is a ZIM file; audit the WARC files that it was made from"},
}

// An unreadError says what a file is that is not read, and what to do. It is an ErrNotInput.
type unreadError string

func (e unreadError) Error() string { return fmt.Sprintf("%v: %s", ErrNotInput, string(e)) }

func (e unreadError) Unwrap() error { return ErrNotInput }

// checkUnread returns an unreadError if head is the start of one of unreadFormats.
func checkUnread(head []byte) error {
	for _, f := range unreadFormats {
		if len(head) > f.at && bytes.HasPrefix(head[f.at:], []byte(f.magic)) {
			return unreadError(f.advice)
		}
	}
	return nil
}

// unreadZip returns the error for a zip file that holds files with those names, and no archive.
func unreadZip(names []string) error {
	has := func(prefix string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) })
	}
	switch {
	case has("xl/"), has("Index/Tables/"):
		return unreadError(isWorkbook)
	case has("word/"), has("ppt/"):
		return unreadError(isDocument)
	case has("content.xml"):
		return unreadError("it is an OpenDocument workbook or text; save the sheet as CSV")
	}
	return unreadError("it is a zip file with no web archive in it; unzip it, and name the tables or their folder")
}
