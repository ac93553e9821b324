// Package split is the stage of a filter that copies each table's rows.
//
// A table and the decisions for its rows come in, both in the order of the rows,
// so documents never enter a sort. Out go the table's kept and removed files, and
// totals of what was removed.
package split
