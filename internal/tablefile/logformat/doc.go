// Package logformat describes servers' and crawlers' logs, and reads those that are lines of text. A line comes in,
// and the text of each of its fields goes out.
//
// Formats are data (formats.go). One of text is written as nginx's log_format would be, and one parser reads them all
// (pattern.go), as well as a user's own (custom.go). One of JSON lists its keys. A W3C log names its own fields
// (w3c.go). Any of them may be wrapped by the program that collected it (envelope.go).
//
// Package tablefile makes a table of the lines, and package logfield a URL and a client of the fields.
package logformat
