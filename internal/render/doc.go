// Package render puts the figures of an audit, a filter or a trend into words: the summary for a terminal and for
// programs, and report.html. The figures come from the manifest and from package tally.
package render
