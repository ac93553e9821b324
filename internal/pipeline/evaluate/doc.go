// Package evaluate is the stage that hands fetches and captures to the judge, package analyze,
// and writes down its answers.
//
// A task is one Walk over a range of keys, and one Loader turns each key's records into a History. For run and
// filter the keys are origins, whose captures are then streamed past the timeline of that history. An audit writes
// that range's part of each table and its partial totals. A filter writes its decisions, sorted by row,
// and the fetches and statements that they rest on. Package
// trend has the visitor whose keys are sites.
package evaluate
