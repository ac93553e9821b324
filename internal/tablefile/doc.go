// Package tablefile reads tables of URLs: Parquet, Arrow IPC, CSV, JSON Lines,
// plain lists, CDX, CDXJ and logs. A file comes in, and rows go out with their
// URL, time, status and place in an archive.
//
// Reading a table has four steps:
//
//  1. The format is told from the content, never from the file's name
//     (sniff.go). For CSV this includes the separator and the header (header.go).
//     A log of text lines is one more syntax (log.go).
//  2. The format presents the table as a source of named columns (source.go).
//  3. The columns of the URL, the time and so on are stated (given.go) or
//     chosen (choose.go).
//  4. A Reader turns their values into rows (reader.go). If it meets a date such
//     as 03/04/2025, it infers the order from the table's other dates (dateorder.go,
//     search.go).
//
// The last two steps are the same for every format, so a table gives the same
// rows however it was saved.
package tablefile
