// Package robots reads a robots.txt and says whether an agent may fetch a URL,
// and which line decides.
//
// [Parse] takes the bytes of a file and a [Dialect], and never fails.
// [File.Agent] picks the groups that one crawler obeys, and [Group.Match] judges
// a path by them. [Lint] finds the lines that do not mean what their author
// intended. The package does no I/O and knows nothing of HTTP.
package robots
