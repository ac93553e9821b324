// Package evaluate is the stage that judges.
//
// A task merges the runs of one range of origins. For each origin it loads the
// fetches into a timeline, and streams the captures past it. In an audit, out go
// that range's part of each table and its partial totals; in a filter, a run of
// decisions by row.
package evaluate
