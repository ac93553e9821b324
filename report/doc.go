// Package report defines what an audit leaves behind: its tables and its manifest.
//
// Rows go in as Go structs and come out as Parquet or Arrow IPC files, and the
// same [Table] reads them back. Each table's columns are stated once, in
// tables.go; the writers, the readers and docs/columns.md, which says what
// each column means, derive from that.
package report
