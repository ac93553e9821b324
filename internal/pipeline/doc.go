// Package pipeline carries a request through the stages into an output folder.
//
//	plan      lists the inputs, and groups them into tasks
//	index     searches each index for the robots.txt of the listed sites
//	locate    follows their redirects through the indexes, and lists the records to read
//	scan      reads each input once, and writes sorted runs of captures and robots.txt records
//	import    reads earlier audits only for the hosts that have captures, where no others are needed
//	pair, hop1 to hop5, bodies
//	          share the rounds of resolve among tasks, in a very large plan
//	resolve   joins redirects and revisits to their targets, and cuts the origins into ranges
//	list      sorts a trend's list of sites
//	evaluate  judges the captures of each range by their origins' timelines, or in a trend follows its sites
//	split     copies each table's rows to the kept and removed folders
//	finish    adds up the totals, writes the manifest, and publishes the output
//
// The table in commands.go says which of these stages each command has. Each stage is a package
// below this one, and imports only the stages before it. The exceptions are locate, which is in package
// index, import, which is in package scan, list and a trend's evaluate, which are package trend, and finish,
// which is here.
//
// This package owns the output folder: it claims it, resumes in it, and publishes to it.
// Run does every task in one process. Plan and Task leave the scheduling to an engine.
package pipeline
