// Package spill sorts more records than fit in memory.
//
// A Sorter gathers records until its budget is used, sorts them, and writes them
// out as a sorted file. Merge reads any key range of any number of those back in order.
// Records sort by group, then by order. Ties keep the sequence in which they were
// added, and across files that of the files, so the result never depends on the budget.
//
// Sorted files lie one after another in an object. A file is blocks and a footer, each a
// frame: its data in S2, and a CRC-32C of that. Numbers are unsigned varints.
//
//	block:  record...
//	record: 0, or 1 + the group's length and the group where it changes (always first in a block)
//	        order, less that of the record before it in the same group and block
//	        the value's length, the value
//	footer: for each block: its size, its first group's length, that group
package spill
