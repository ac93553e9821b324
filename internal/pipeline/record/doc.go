// Package record defines what passes between the stages in sorted runs, and how
// it is encoded. The encoding is private to one build: a plan records the
// version that made it, and no other runs its tasks.
//
// In the first two streams, a record's group is its origin's
// key and its order is its time.
//
//	captures  Capture: a future row of urls
//	          Mark: says something of the captures that follow it
//	robots    Exchange: a capture with what is needed to follow it as a fetch
//	          Fetch: a fetch followed to its end
//	problems  Problem, by input and offset
//	decisions Decision, by input and row, in a filter
package record
