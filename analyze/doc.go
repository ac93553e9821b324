// Package analyze judges URLs against the history of one origin's robots.txt.
//
// In come the origin's fetches of /robots.txt, with redirects and revisits
// already followed. Out comes, for a URL, a time and an agent, a verdict and the
// fetch and line that gave it. The principle is to say Disallowed only when no
// compliant crawler could have fetched the URL, and Unknown rather than guess.
//
// The package does no I/O.
package analyze
