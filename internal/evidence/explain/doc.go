// Package explain gathers the evidence for one URL's verdicts. A finished audit or filter and a
// URL come in, and an Explanation goes out, to be written as text or as JSON.
//
// It reads only the parts and row groups that hold the URL's origin, judges the URL
// again by the origin's rows, and has package confirm re-read the cited records.
package explain
