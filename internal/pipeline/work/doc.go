// Package work is what the tasks of one plan share: the folder through which
// each stage hands its output to the next, and the limits of the process.
//
// A task writes its files under names of its own, and then its result, which
// names them. The task is done when that result exists. Two attempts at one task
// may race, and whichever result is written last is whole and as good as the other.
package work
