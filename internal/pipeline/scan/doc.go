// Package scan is the stage that reads each input once.
//
// A task's inputs come in, and out go sorted runs of their captures, robots.txt
// records and problems, with counts and a sample of where the work lies.
package scan
