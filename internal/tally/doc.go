// Package tally counts the rows of an audit, a filter or a trend as they are written, so that no table is read again.
//
// Each task fills a tally and saves it as JSON, and the last stage merges them. The result does not depend on
// where the origins were divided among tasks. Package render puts it into words.
package tally
