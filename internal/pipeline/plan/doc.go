// Package plan is the first stage. A command's words come in, and out comes a
// Plan: the checked options, every input file, and how they fall into tasks.
//
// A plan depends on nothing but the options and the inputs, so its hash tells
// whether work found in an output folder belongs to the same command.
package plan
