// Package resolve is the stage that joins records to others, whichever file and
// origin they are in: requests to their responses, redirects to their targets,
// and revisits to their originals.
//
// The scan's runs come in. Out go runs of the fetches that took more than one
// record, filed under the origin that they began at, and the key ranges and
// agents for the evaluate stage.
//
// It works in rounds. Each open trail asks for one record; the questions are
// sorted, the runs are probed for possible answers, those are sorted too, and
// the two are merged. The captures of pages are read once beforehand, and
// again only for a question that could not be foreseen.
package resolve
