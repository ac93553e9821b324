// Package history reads a finished audit one origin at a time. The audit's tables come in, and out go
// the origin's timeline, made again from its rows, and the claims that those rows make about records.
package history
