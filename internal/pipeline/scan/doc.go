// Package scan is the stage that reads each input once.
//
// A task's inputs come in. Out go sorted files of their captures, robots.txt
// records and problems (see Stream), with counts for the manifest and a sample
// from which the resolve stage cuts the origins into ranges.
//
// A task is divided into units, which workers read at the same time. A unit is
// several small inputs, or a piece of a large one. Pieces are cut at arbitrary
// offsets, so the reader has to guess where a piece's first record starts. It
// can guess wrong, because an archived page may itself contain an archive. But
// a piece is always read to the end of its last record, and the first piece
// starts at a true boundary. So once all are read, they are checked in order:
//
//   - A piece that began where the one before it ended is kept.
//   - A piece that lies wholly inside a record of an earlier piece is dropped.
//   - Any other piece is read again, from where the one before it ended.
//
// The sorted files of a wrong guess stay on disk, but the task's result does not list them.
package scan
