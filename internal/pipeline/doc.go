// Package pipeline carries a request through the stages into an output folder.
//
//	plan      list the inputs, and group them into tasks
//	scan      each task: read once -> sorted runs of captures and robots.txt records
//	resolve   join redirects and revisits to their targets, and cut the origins into ranges
//	evaluate  each range: stream each origin's captures past its timeline -> parts of tables
//	split     (filter only) each table: copy its rows to kept and removed
//	finish    totals, report and manifest; publish; _SUCCESS
//
// Each stage is a package below this one, and imports only the stages before it.
// This package owns the output folder: it claims it, resumes in it, and publishes to it.
// Run does every task in one process; Plan and Task leave the scheduling to an engine.
package pipeline
