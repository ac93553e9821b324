// Package resolve is the stage that joins records to others, whichever file and
// origin they are in: requests to their responses, redirects to their targets,
// and revisits to their originals.
//
// The scan's sorted files come in. Out go sorted files of the fetches that took more than one
// record, each under the origin that it began at, and the ranges of origins and
// the agents for the evaluate stage.
//
// # Rounds
//
// A crawl has too many records for an index in memory, and a seek for each
// redirect would be too slow. So all unfinished fetches move on together, in a
// round. A round is divided into steps, which run at the same time. Each takes the
// fetches that look in one range of origins, and is a sort-merge join:
//
//  1. Each pendingFetch has chosen a lookup for its next record, such as "the
//     capture of this URL" or "a response with this digest" (pending.go). It is added
//     to a lookupBatch, which sorts by the lookup's key and by time (batch.go).
//  2. The search reads the scan's answers and pages, and works out the keys under
//     which each record could be found. A record with a key that the batch may want
//     is a candidate. The candidates are sorted like the batch (search.go).
//  3. The two sorted lists are merged, and each fetch moves to the best of the
//     candidates near its time (join.go). If there is none, it tries its next
//     lookup in the next round. If there is no next lookup, it is unresolved.
//
// Of an ordinary page, the scan keeps neither the body nor the Location header.
// So a step ends by reading again, from their archives, the pages that its fetches
// have moved to (reread.go). Rounds go on until no fetch is pending.
//
// The answers are the robots stream without its bodies, which are most of its bytes.
// A fetch that ends in one waits. One last round then reads the robots stream itself,
// and gives each waiting fetch its body.
//
// Requests that the scan found no response for go through rounds of their own
// first, because an unanswered request can be the target of a redirect.
//
// # An example
//
// Take these records, in any files:
//
//	10:00:00  a.example/robots.txt  301 to b.example/rules
//	10:00:01  b.example/rules       revisit, digest D
//	09:00:00  c.example/robots.txt  200, digest D, with a body
//
// The fetch of a.example is pending, because it redirects.
//
//	round 1  finds the page b.example/rules, reads it again, and sees a revisit with digest D
//	round 2  looks up an original with that URL and digest D, and finds none
//	round 3  looks up any original with digest D, and finds that of c.example
//	round 4  reads that record's body
//
// The fetch is then finished. It goes into the robots
// stream under a.example, with two hops and the body from c.example. A
// record.Hop goes into the captures stream under b.example, to make that page exempt.
//
// # Reading less
//
// Two things keep a step from reading and sorting the whole crawl:
//
//   - A batch lists the origins that its lookups name, and the search reads only
//     the blocks that hold them. If a lookup names no origin, it reads every block.
//   - A batch has a Bloom filter of its keys, and the search drops the records
//     that fail it. A false hit is a candidate that the join passes over.
//
// # Why memory and workers do not change the result
//
// The budget decides where sorted files end, whether a list of origins overflows, and
// which keys are false hits. None of that may change which record a fetch moves
// to, so the candidates for a key are always the same records in the same order.
// Those with the same time keep the order of the inputs within an origin, and are
// sorted by origin where a key spans several. The steps follow from the inputs alone,
// and their outputs are taken in order.
package resolve
