// Package split is the stage of a filter that copies each input's rows.
//
// An input and the decisions for its rows come in, both in the order of the rows, so documents never enter a sort.
// The rows of an archive are its captures, and the scan's layout tells which records go with each. Out go the
// input's kept and removed files, its decisions, its SHA-256, and totals for the summary and the report.
package split
