// Package record reads the records of a WARC or ARC file from a decoded stream.
//
// A [Reader] gives each record's [Header], parsed in place, and then its block.
// It trusts a stated length only if the record ends there, repairs one that is a
// little off, and after worse damage finds the next true record.
package record
