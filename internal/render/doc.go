// Package render puts an audit's or a trend's figures into words: the summary for a terminal and for
// programs, and report.html. The figures come from the manifest and from package tally.
package render
