// Package evaluate is the stage that hands fetches and captures to the judge, package analyze,
// and writes down its answers.
//
// A task merges the sorted files of one range of origins. For each origin it loads the
// fetches into a timeline, and then streams the captures past it. An audit writes
// that range's part of each table and its partial totals. A filter writes a run of
// decisions, sorted by row.
package evaluate
