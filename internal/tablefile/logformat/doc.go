// Package logformat reads the lines of servers' and crawlers' logs. A line comes in, and the text of each of its
// fields goes out.
//
// Formats are data (formats.go): each is written as nginx's log_format would be, and one parser reads them all
// (pattern.go). A W3C log names its own fields (w3c.go). Package tablefile makes a table of the lines, and package
// logfield a URL and a client of the fields.
package logformat
